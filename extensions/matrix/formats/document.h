/* Intents and plans: their canonical JSON and its hash. */
#ifndef HATS_MATRIX_FORMATS_DOCUMENT_H
#define HATS_MATRIX_FORMATS_DOCUMENT_H

#include "json_tree.h"
#include "notes.h"

typedef enum {
    HATS_DOCUMENT_EITHER, /* told from its members */
    HATS_DOCUMENT_INTENT,
    HATS_DOCUMENT_PLAN,
} hats_matrix_document_kind;

typedef struct {
    hats_matrix_document_kind kind;
    const hats_matrix_json *tree;
    hats_bytes claimed; /* its `hash` member */

    /* Matrix has more than one canonical form of some documents. These are of the one that gives
     * the claimed hash, or else of the one that its releases write. */
    hats_bytes hashed;
    uint8_t hash[32];
    bool depends_on_go; /* a build with Go 1.22 or later gives `later_go_hash` */
    uint8_t later_go_hash[32];

    hats_parser_notes liberties; /* members that the hash ignores or reads loosely */
} hats_matrix_document;

/* Everything lives in `arena`. Errors carry a position but no file name. */
HATS_MUST_USE bool hats_matrix_document_read(hats_bytes text, hats_matrix_document_kind kind,
                                             hats_arena *arena, hats_matrix_document *document,
                                             hats_error *error);

/* The hash of the canonical bytes `text`, as in an envelope, that `document` was read from: they
 * are hashed as they stand, less the `hash` member. */
void hats_matrix_document_hash_stored(const hats_matrix_document *document, hats_bytes text,
                                      uint8_t hash[32]);

/* A member as Matrix finds it: in any case, and the last that is not null. NULL if there is none,
 * or if `object` is NULL. */
const hats_matrix_json *hats_matrix_document_member(const hats_matrix_json *object,
                                                    const char *name);

/* Its text, or nothing. */
hats_bytes hats_matrix_document_text(const hats_matrix_json *object, const char *name);

#endif
