/* A map from bytes to bytes that knows what has changed, so that a commit stores only that. */
#ifndef HATS_RECORD_TABLE_H
#define HATS_RECORD_TABLE_H

#include "base/buffer.h"
#include "writer.h"

#include <jansson.h>

/* Starts as {0}. */
typedef struct {
    json_t *values;
    json_t *changes; /* in which an empty value is a key that was forgotten */
} hats_table;

/* Empty if the key is not there. */
hats_bytes hats_table_get(const hats_table *table, hats_bytes key);

/* An empty value forgets the key. False if memory runs out. */
HATS_MUST_USE bool hats_table_set(hats_table *table, hats_bytes key, hats_bytes value);

HATS_MUST_USE bool hats_table_each(const hats_table *table, hats_mark_visitor *visit, void *context,
                                   hats_error *error);

/* Appends all of it, or the changes since hats_table_settle. */
void hats_table_append(hats_buffer *out, const hats_table *table, bool is_whole);
void hats_table_settle(hats_table *table);

/* Applies what was appended. The error is a fault if memory runs out. */
HATS_MUST_USE bool hats_table_take(hats_bytes *cursor, hats_table *table, hats_error *error);

void hats_table_free(hats_table *table);

#endif
