/* Maps of deterministic CBOR (RFC 8949, 4.2.1) as C structs. One table per struct drives writing,
 * reading and showing. Reading accepts only the bytes that writing would give, and allocates
 * nothing: the struct points into its input. */
#ifndef HATS_JOURNAL_SHAPE_H
#define HATS_JOURNAL_SHAPE_H

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

#define HATS_NO_COUNT INT64_C(-1)

typedef enum {
    HATS_SHAPE_COUNT, /* int64_t from 0; HATS_NO_COUNT if absent */
    HATS_SHAPE_TIME,  /* int64_t; never absent */
    HATS_SHAPE_TEXT,  /* these three are hats_bytes, whose data is NULL if absent */
    HATS_SHAPE_HASH,
    HATS_SHAPE_BYTES,
    HATS_SHAPE_LIST, /* hats_shape_list; never absent */
    HATS_SHAPE_MAP,  /* a struct; only as the item of a list */
    HATS_SHAPE_REST, /* hats_bytes, still encoded; only as the last member of the whole input */
} hats_shape_type;

typedef struct {
    size_t count;
    hats_bytes items; /* encoded, one after the other */
} hats_shape_list;

/* A table ends with a NULL name. Its rows are in encoding order: by length, then bytewise. */
typedef struct hats_shape {
    const char *name;
    size_t offset;
    hats_shape_type type;
    bool is_optional;
    const struct hats_shape *inner; /* a list's item (one row), or a map's table */
} hats_shape;

/* Room for the item of any list. */
typedef union {
    int64_t number;
    hats_bytes views[8];
} hats_shape_item;

void hats_shape_write(hats_buffer *out, const hats_shape *table, const void *record);

/* `input` must be one map and nothing more. */
HATS_MUST_USE bool hats_shape_read(hats_bytes input, const hats_shape *table, void *record,
                                   hats_error *error);

/* Takes the first item off a list. False at its end. */
HATS_MUST_USE bool hats_shape_next(hats_shape_list *list, const hats_shape *item, void *out);

/* Items that are no maps. */
extern const hats_shape hats_count_item;
extern const hats_shape hats_text_item;

/* Takes a byte string off the front of `*cursor`. */
HATS_MUST_USE bool hats_shape_take_bytes(hats_bytes *cursor, hats_bytes *out);

/* Adds the members to a JSON object: what is absent as null, hashes in hex, times as text, and
 * other bytes by their number. False if memory runs out. */
HATS_MUST_USE bool hats_shape_show(const hats_shape *table, const void *record, json_t *object);

#endif
