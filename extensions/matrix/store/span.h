/* Reads CBOR in place. Matrix hashes and signs stored bytes, so every item keeps the span that it
 * came from, which a decoder that builds a tree would lose. Lengths must be definite. */
#ifndef HATS_MATRIX_STORE_SPAN_H
#define HATS_MATRIX_STORE_SPAN_H

#include "base/buffer.h"

typedef enum {
    HATS_SPAN_ABSENT = 0,
    HATS_SPAN_UINT, /* from here to the tag, one more than the major type */
    HATS_SPAN_NEGATIVE,
    HATS_SPAN_BYTES,
    HATS_SPAN_TEXT,
    HATS_SPAN_ARRAY,
    HATS_SPAN_MAP,
    HATS_SPAN_TAG,
    HATS_SPAN_SIMPLE,
    HATS_SPAN_BOOL,
    HATS_SPAN_NULL,
    HATS_SPAN_FLOAT,
} hats_cbor_span_type;

typedef struct {
    hats_cbor_span_type type;
    uint64_t number;    /* the value of an unsigned integer or a boolean; a count of items */
    hats_bytes content; /* of a string; the encoded items of an array or map */
    hats_bytes whole;
} hats_cbor_span;

enum {
    HATS_SPAN_KEYS = 16
};

/* A map with small integer keys, as all of Matrix's records are. */
typedef struct {
    hats_cbor_span at[HATS_SPAN_KEYS];
} hats_cbor_span_map;

/* Takes one item, with all that it holds, off the front of `*cursor`. It does not recurse, so
 * nesting costs nothing. */
HATS_MUST_USE bool hats_cbor_span_take(hats_bytes *cursor, hats_cbor_span *span);

/* True if `bytes` is exactly one map, with ascending keys below HATS_SPAN_KEYS. On false every
 * field is absent. */
HATS_MUST_USE bool hats_cbor_span_read_map(hats_bytes bytes, hats_cbor_span_map *map);

/* The same, and each field must fit its letter of `shape`, which goes by key from 0:
 *     u unsigned   i integer   n integer or null   t text   b bytes   f float   y boolean
 *     d 16 bytes   h 32 bytes  a array or null     m map    - nothing
 * A capital marks a field that may be left out. */
HATS_MUST_USE bool hats_cbor_span_read_record(hats_bytes bytes, const char *shape,
                                              hats_cbor_span_map *map);

/* The value of an integer that a shape has admitted; 0 for anything else. */
int64_t hats_cbor_span_integer(const hats_cbor_span *span);

/* The bits of a float of 16 or 32 bits, as a float32. */
HATS_MUST_USE bool hats_cbor_span_float32(const hats_cbor_span *span, uint32_t *bits);

/* Writes a float32 in 16 bits if they hold it exactly, and otherwise in 32. */
void hats_cbor_span_write_float32(hats_buffer *out, uint32_t bits);

/* Writes a record whose fields, each one encoded item or nothing, go by key from 0. */
void hats_cbor_span_write_map(hats_buffer *out, const hats_bytes *fields, size_t count);

/* An encoded integer, for a field of such a record. */
typedef struct {
    uint8_t data[9];
} hats_cbor_span_scratch;

hats_bytes hats_cbor_span_encode_integer(hats_cbor_span_scratch *scratch, int64_t value);

#endif
