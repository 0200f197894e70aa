/* JSON Pointers (RFC 6901), looked up in a JSON text in one pass and without building a tree. */
#ifndef HATS_JSON_POINTER_H
#define HATS_JSON_POINTER_H

#include "base/arena.h"
#include "json/reader.h"

enum {
    HATS_POINTER_MAX_TEXT = 1024 * 1024 /* a longer text counts as not JSON */
};

typedef struct {
    hats_bytes name; /* unescaped */
    uint64_t index;  /* the same as an array index, or UINT64_MAX if it is not spelt as one */
} hats_pointer_step;

/* With no steps it points at the whole text. */
typedef struct {
    const hats_pointer_step *steps;
    size_t count;
} hats_pointer;

/* The steps live in `arena`. The message quotes `text` and says how to write it. */
HATS_MUST_USE bool hats_pointer_parse(hats_bytes text, hats_arena *arena, hats_pointer *pointer,
                                      hats_error *error);

typedef enum {
    HATS_POINTER_MISSING,
    HATS_POINTER_FOUND,
    HATS_POINTER_AMBIGUOUS, /* a member on the way is written twice, so readers would disagree */
    HATS_POINTER_NOT_JSON,  /* for every pointer: the text is not one well-formed JSON value */
} hats_pointer_outcome;

typedef struct {
    hats_pointer_outcome outcome;
    hats_json_type type; /* if found: of the value's first token */
    hats_bytes text;     /* if found: a string unescaped, and any other value as written */
} hats_pointer_value;

/* Looks for several pointers at once. Not for use by two threads at a time. */
typedef struct hats_pointer_finder hats_pointer_finder;

/* `pointers` must outlive it. NULL if memory runs out. */
HATS_MUST_USE hats_pointer_finder *hats_pointer_finder_new(const hats_pointer *pointers,
                                                           size_t count);
void hats_pointer_finder_free(hats_pointer_finder *finder);

/* One value for each pointer, lasting as long as `json` and until the next call. The text must be
 * UTF-8 without a byte order mark, nested at most HATS_JSON_MAX_DEPTH deep. NULL only if memory
 * runs out. */
HATS_MUST_USE const hats_pointer_value *hats_pointer_find(hats_pointer_finder *finder,
                                                          hats_bytes json, hats_error *error);

#endif
