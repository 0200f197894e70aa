/* A strict YAML document as a tree that remembers its lines. Scalars stay text as written. Anchors,
 * aliases, tags, repeated keys and a second document are refused, as is unquoted text that took in
 * a pasted curly quote or no-break space. Errors carry a position but no file name: see
 * hats_error_in_file. */
#ifndef HATS_YAML_DOCUMENT_H
#define HATS_YAML_DOCUMENT_H

#include "base/arena.h"
#include "base/error.h"

enum {
    HATS_YAML_MAX_SIZE = 1024 * 1024,
    HATS_YAML_MAX_DEPTH = 32
};

typedef enum {
    HATS_YAML_SCALAR,
    HATS_YAML_LIST,
    HATS_YAML_MAP
} hats_yaml_type;

typedef struct hats_yaml {
    hats_yaml_type type;
    uint64_t line; /* of its key if it has one; from 1 */
    uint64_t column;
    uint64_t end_line;                /* of the last scalar or closing bracket in it */
    const char *key;                  /* for a member of a map, and otherwise NULL */
    const char *text;                 /* for a scalar; it holds no NUL */
    bool is_blank;                    /* a scalar with nothing written, as in "signers:" */
    bool is_flow;                     /* a list or map in brackets */
    const struct hats_yaml *children; /* in the file's order */
    size_t count;
} hats_yaml;

/* Takes UTF-8, or UTF-16 with a byte order mark. The tree lives in `arena`. NULL on failure. */
HATS_MUST_USE const hats_yaml *hats_yaml_parse(hats_bytes text, hats_arena *arena,
                                               hats_error *error);

/* A member of a map, or NULL. */
const hats_yaml *hats_yaml_get(const hats_yaml *map, const char *key);

/* Requires a type; a blank counts as an empty list or map. `what` names the node in the message. */
HATS_MUST_USE bool hats_yaml_expect(const hats_yaml *node, hats_yaml_type type, const char *what,
                                    hats_error *error);

/* Requires a map whose keys are all in `known`, which ends with NULL; suggests the nearest. */
HATS_MUST_USE bool hats_yaml_expect_keys(const hats_yaml *node, const char *const *known,
                                         const char *what, hats_error *error);

/* Requires the member `key`, of the given type, and not blank if that is a scalar. NULL on failure.
 */
HATS_MUST_USE const hats_yaml *hats_yaml_require(const hats_yaml *map, const char *key,
                                                 hats_yaml_type type, const char *what,
                                                 hats_error *error);

/* true, false, yes or no, in any case. */
HATS_MUST_USE bool hats_yaml_bool(const hats_yaml *node, bool *value, hats_error *error);

#define hats_yaml_fail(error, node, ...) \
    hats_fail_at(error, (node)->line, (node)->column, __VA_ARGS__)

#endif
