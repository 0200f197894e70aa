/* Growing storage: a byte buffer and an array helper. */
#ifndef HATS_BASE_BUFFER_H
#define HATS_BASE_BUFFER_H

#include "base/bytes.h"

#include <stdarg.h>

/* Starts as {0}. Once memory runs out, `failed` stays set and appends do nothing, so a writer
 * checks it once, before using the contents. The contents are always followed by a NUL. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} hats_buffer;

/* Adds `size` unset bytes and returns them, or NULL if the buffer has failed. */
uint8_t *hats_buffer_extend(hats_buffer *buffer, size_t size);
void hats_buffer_append(hats_buffer *buffer, const void *data, size_t size);
void hats_buffer_append_text(hats_buffer *buffer, const char *text);
void hats_buffer_append_byte(hats_buffer *buffer, uint8_t byte);
void hats_buffer_append_le(hats_buffer *buffer, uint64_t value, size_t size);
HATS_PRINTF(2, 3) void hats_buffer_printf(hats_buffer *buffer, const char *format, ...);
HATS_PRINTF(2, 0) void hats_buffer_vprintf(hats_buffer *buffer, const char *format, va_list list);

/* Keeps the first `size` bytes and the memory. */
void hats_buffer_truncate(hats_buffer *buffer, size_t size);
void hats_buffer_free(hats_buffer *buffer);

static inline hats_bytes hats_buffer_bytes(const hats_buffer *buffer) {
    return (hats_bytes){buffer->data, buffer->size};
}

/* Never NULL. */
static inline const char *hats_buffer_text(const hats_buffer *buffer) {
    return buffer->data != NULL ? (const char *)buffer->data : "";
}

/* Returns `items`, moved if need be, with room for `needed` (at least 1) of `item_size` bytes, and
 * updates `*capacity`. On NULL the old array is untouched and still the caller's. */
HATS_MUST_USE void *hats_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#endif
