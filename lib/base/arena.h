/* Memory that is released all at once. Not for use by two threads at a time. */
#ifndef HATS_BASE_ARENA_H
#define HATS_BASE_ARENA_H

#include "base/bytes.h"

/* Starts as {0}. */
typedef struct {
    struct hats_arena_block *blocks; /* in use, newest first */
    struct hats_arena_block *spare;  /* emptied by a reset */
    size_t used;                     /* bytes handed out since the last reset */
} hats_arena;

/* Each returns memory aligned for any type, or NULL when there is none. */
HATS_MUST_USE void *hats_arena_alloc(hats_arena *arena, size_t size); /* contents unset */
HATS_MUST_USE void *hats_arena_array(hats_arena *arena, size_t count,
                                     size_t item_size); /* zeroed */
HATS_MUST_USE char *hats_arena_copy(hats_arena *arena, const void *data,
                                    size_t size); /* adds a NUL */
HATS_MUST_USE char *hats_arena_text(hats_arena *arena, const char *text);

/* Forgets every allocation, and keeps the memory for the next ones. */
void hats_arena_reset(hats_arena *arena);
void hats_arena_free(hats_arena *arena);

#endif
