/* Reads H33's JSON files into values, by tables of their members. The rules are those of H33's own
 * verifiers: unknown members are ignored, even repeated ones, and a known one twice is an error. */
#ifndef HATS_H33_DOCUMENT_H
#define HATS_H33_DOCUMENT_H

#include "base/arena.h"
#include "catalogue.h"

enum {
    HATS_H33_MAX_SIZE = 256 * 1024 * 1024,
    HATS_H33_MAX_ITEMS = 4000000, /* in all the known arrays of a file together */
};

typedef enum {
    H33_TEXT,
    H33_UUID, /* gives 16 bytes */
    H33_I32,
    H33_I64,
    H33_U32,
    H33_U64, /* gives INT64_MAX for anything greater */
    H33_BOOL,
    H33_HEX,        /* whole bytes between white space; gives the bytes */
    H33_CHECK_NAME, /* text that names a check of a replay bundle */
    H33_PAIR,       /* gives a list of two texts */
    H33_OBJECT,     /* gives a map of the members that are set */
} h33_type;

enum {
    H33_MAY_BE_MISSING = 1,
    H33_MAY_BE_NULL = 2,
    H33_OPTIONAL = H33_MAY_BE_MISSING | H33_MAY_BE_NULL,
    H33_LIST = 4, /* an array of the type */
};

/* Tables of these have at most H33_MAX_MEMBERS rows, and then one with a NULL name. */
typedef struct h33_member {
    const char *name;
    h33_type type;
    uint32_t flags;
    const struct h33_member *members; /* of an H33_OBJECT */
} h33_member;

enum {
    H33_MAX_MEMBERS = 16
};

extern const h33_member *const hats_h33_shapes[H33_KIND_COUNT];
extern const h33_member hats_h33_payload_shape[];

/* Tells the kind from the top-level members, and fails if two kinds fit. A file that has only some
 * of a kind's members counts as that kind, so that reading it names what is missing. */
HATS_MUST_USE bool hats_h33_recognise(hats_bytes text, h33_kind *kind, hats_error *error);

/* Gives a map that lives in `arena`. Errors carry a position but no file name. */
HATS_MUST_USE bool hats_h33_parse(hats_bytes text, const h33_member *shape, hats_arena *arena,
                                  hats_value *document, hats_error *error);

/* 8-4-4-4-12, bare, in braces or after urn:uuid:; or 32 digits. */
HATS_MUST_USE bool hats_h33_uuid_parse(hats_bytes text, uint8_t uuid[HATS_UUID_SIZE]);

/* The text or bytes of a member; empty if it is unset. */
static inline hats_bytes hats_h33_bytes(const hats_value *map, const char *name) {
    return hats_value_bytes(hats_get(map, name));
}

/* A text or UUID value as a finding shows it, for use within one expression. */
hats_excerpt_text hats_h33_show(const hats_value *value);

#endif
