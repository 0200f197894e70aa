#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

void *hats_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity) {
        return items;
    }
    if (needed > SIZE_MAX / 2 / item_size) {
        return NULL;
    }
    size_t enlarged = *capacity < 8 ? 8 : *capacity * 2;
    if (enlarged < needed) {
        enlarged = needed;
    }
    void *moved = realloc(items, enlarged * item_size);
    if (moved != NULL) {
        *capacity = enlarged;
    }
    return moved;
}

uint8_t *hats_buffer_extend(hats_buffer *buffer, size_t size) {
    uint8_t *data = NULL;
    if (!buffer->failed && size < SIZE_MAX - buffer->size) {
        data = hats_grow(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    }
    if (data == NULL) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->size += size;
    data[buffer->size] = 0;
    return data + buffer->size - size;
}

void hats_buffer_append(hats_buffer *buffer, const void *data, size_t size) {
    uint8_t *room = hats_buffer_extend(buffer, size);
    if (room != NULL && size > 0) {
        memcpy(room, data, size);
    }
}

void hats_buffer_append_text(hats_buffer *buffer, const char *text) {
    hats_buffer_append(buffer, text, strlen(text));
}

void hats_buffer_append_byte(hats_buffer *buffer, uint8_t byte) {
    hats_buffer_append(buffer, &byte, 1);
}

void hats_buffer_append_le(hats_buffer *buffer, uint64_t value, size_t size) {
    uint8_t *room = hats_buffer_extend(buffer, size);
    if (room != NULL) {
        hats_store_le(room, value, size);
    }
}

void hats_buffer_vprintf(hats_buffer *buffer, const char *format, va_list list) {
    va_list measuring;
    va_copy(measuring, list);
    const int size = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    uint8_t *room = hats_buffer_extend(buffer, size < 0 ? SIZE_MAX : (size_t)size);
    if (room != NULL) {
        vsnprintf((char *)room, (size_t)size + 1, format, list);
    }
}

void hats_buffer_printf(hats_buffer *buffer, const char *format, ...) {
    va_list list;
    va_start(list, format);
    hats_buffer_vprintf(buffer, format, list);
    va_end(list);
}

void hats_buffer_truncate(hats_buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = 0;
    }
}

void hats_buffer_free(hats_buffer *buffer) {
    free(buffer->data);
    *buffer = (hats_buffer){0};
}
