/* JSON as jansson values. jansson's own parser has no limits, cannot stream, and can drop a
 * character and carry on when memory runs out. */
#ifndef HATS_JSON_TREE_H
#define HATS_JSON_TREE_H

#include "base/buffer.h"
#include "json/reader.h"

#include <jansson.h>

/* Of one saved result. The second bounds the memory that it takes. */
enum {
    HATS_RESULT_MAX_SIZE = 32 * 1024 * 1024,
    HATS_RESULT_MAX_VALUES = 500000
};

/* Picks the strings and numbers that are read as null. Any other number must be whole and fit in 64
 * bits. */
typedef bool hats_json_token_test(const hats_json_token *token);

typedef struct {
    hats_json_reader *reader;
    uint64_t values_left; /* the limits of the result being read */
    uint64_t last_offset;
    hats_buffer names;             /* of the members being read */
    hats_json_token_test *is_null; /* may be NULL */
} hats_json_tree_reader;

/* The value that starts with `first`, the token just read. NULL on failure. */
HATS_MUST_USE json_t *hats_json_tree_read(hats_json_tree_reader *tree, const hats_json_token *first,
                                          hats_error *error);

/* Reads the value of the member `name`, the token just read, into `object`. */
HATS_MUST_USE bool hats_json_tree_read_member(hats_json_tree_reader *tree,
                                              const hats_json_token *name, json_t *object,
                                              hats_error *error);

/* A whole document, whose size the caller has bounded. NULL on failure. */
HATS_MUST_USE json_t *hats_json_tree_parse(hats_bytes text, const hats_json_options *options,
                                           hats_json_token_test *is_null, hats_error *error);

/* JSON that this process wrote, and so has no limits. NULL if memory runs out. */
HATS_MUST_USE json_t *hats_json_tree_of_text(hats_bytes text);

/* The same for an object, of which only the members in `names` (ending with NULL) are wanted. */
HATS_MUST_USE json_t *hats_json_tree_of_members(hats_bytes text, const char *const *names);

/* A JSON string, with bytes that are not UTF-8 as \xNN. NULL if memory runs out. */
HATS_MUST_USE HATS_PRINTF(1, 2) json_t *hats_json_tree_printf(const char *format, ...);

/* The same of `text`, or JSON's null if `text` is NULL. */
HATS_MUST_USE json_t *hats_json_tree_string_or_null(const char *text);

#endif
