/* The canonical text and digest of a .mtx file. */
#ifndef HATS_MATRIX_FORMATS_MTX_H
#define HATS_MATRIX_FORMATS_MTX_H

#include "base/error.h"
#include "notes.h"

enum {
    HATS_MTX_MAX_SIZE = 16 << 20,
    HATS_MTX_MAX_DEPTH = 256, /* of `on` blocks and lists together */
};

typedef struct {
    hats_bytes canonical;
    uint8_t digest[32];
    hats_bytes id;            /* from §SKILL; empty if there is none */
    hats_bytes version;       /* likewise */
    hats_bytes claimed;       /* the digest that §HASH states, as written; usually empty */
    hats_parser_notes losses; /* what the digest leaves out, so that other files share it */
} hats_mtx;

/* Everything lives in `arena`. Errors carry a position but no file name. */
HATS_MUST_USE bool hats_mtx_read(hats_bytes source, hats_arena *arena, hats_mtx *mtx,
                                 hats_error *error);

#endif
