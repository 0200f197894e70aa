/* A JSON document as Matrix's decoder sees it: numbers stay as written, members keep their order
 * and repeats, and an unpaired surrogate is U+FFFD. jansson keeps none of the three. */
#ifndef HATS_MATRIX_FORMATS_JSON_TREE_H
#define HATS_MATRIX_FORMATS_JSON_TREE_H

#include "base/arena.h"
#include "json/reader.h"

enum {
    HATS_TREE_MAX_SIZE = 16 << 20,
    HATS_TREE_MAX_VALUES = 500000, /* each takes over a hundred bytes */
    HATS_TREE_MAX_MEMBERS = 1024,  /* of an object whose repeats are sought, name against name */
};

typedef struct hats_matrix_json {
    hats_json_type type;
    hats_bytes name; /* if it is a member */
    hats_bytes text; /* of a string or number; a NUL follows */
    uint64_t line;
    uint64_t column;
    size_t start; /* the offsets of the value or, for a member, from its name on */
    size_t end;
    size_t count;
    const struct hats_matrix_json *first; /* of its members or elements */
    const struct hats_matrix_json *next;
} hats_matrix_json;

/* `text` must be an object. The tree lives in `arena`. NULL on failure. */
HATS_MUST_USE const hats_matrix_json *hats_matrix_json_read(hats_bytes text, bool allow_repeats,
                                                            hats_arena *arena, hats_error *error);

/* The last member of exactly this name. NULL if there is none, or if `object` is NULL. */
const hats_matrix_json *hats_matrix_json_member(const hats_matrix_json *object, const char *name);

/* The text of a member that is a string, and otherwise nothing. */
hats_bytes hats_matrix_json_text(const hats_matrix_json *object, const char *name);

/* The members of an object in `order`, which compares two `const hats_matrix_json *const *`. NULL
 * if memory runs out. */
HATS_MUST_USE const hats_matrix_json **
hats_matrix_json_sort(const hats_matrix_json *object, hats_arena *arena,
                      int (*order)(const void *, const void *));

/* A number without fraction or exponent, of at most 64 bits and a sign. */
HATS_MUST_USE bool hats_matrix_json_integer(const hats_matrix_json *number, bool *is_negative,
                                            uint64_t *magnitude);

/* Fills `error` with the position and "NAME is a number, where Matrix needs `wanted`". False. */
bool hats_matrix_json_wrong_type(const hats_matrix_json *value, const char *name,
                                 const char *wanted, hats_error *error);

#endif
