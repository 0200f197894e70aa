/* Borrowed bytes, the cursor that parsers read them with, and fixed byte orders. */
#ifndef HATS_BASE_BYTES_H
#define HATS_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HATS_MUST_USE __attribute__((warn_unused_result))
#define HATS_PRINTF(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))
#define HATS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A view of bytes that somebody else owns. `data` may be NULL when `size` is 0. */
typedef struct {
    const uint8_t *data;
    size_t size;
} hats_bytes;

static inline hats_bytes hats_bytes_of(const char *text) {
    return (hats_bytes){(const uint8_t *)text, strlen(text)};
}

static inline bool hats_bytes_equal(hats_bytes a, hats_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool hats_bytes_is(hats_bytes bytes, const char *text) {
    return hats_bytes_equal(bytes, hats_bytes_of(text));
}

static inline bool hats_bytes_start_with(hats_bytes bytes, const char *prefix) {
    const size_t size = strlen(prefix);
    return bytes.size >= size && hats_bytes_is((hats_bytes){bytes.data, size}, prefix);
}

/* Bytewise order, in which a proper prefix comes first. */
static inline int hats_bytes_compare(hats_bytes a, hats_bytes b) {
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared == 0 ? 0 : memcmp(a.data, b.data, shared);
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* tolower and isdigit follow the locale; these do not. */
static inline uint8_t hats_ascii_lower(uint8_t c) {
    return c >= 'A' && c <= 'Z' ? (uint8_t)(c + ('a' - 'A')) : c;
}

static inline bool hats_ascii_is_digit(uint8_t c) {
    return c >= '0' && c <= '9';
}

static inline bool hats_bytes_is_any_case(hats_bytes bytes, const char *text) {
    if (bytes.size != strlen(text)) {
        return false;
    }
    for (size_t i = 0; i < bytes.size; i++) {
        if (hats_ascii_lower(bytes.data[i]) != hats_ascii_lower((uint8_t)text[i])) {
            return false;
        }
    }
    return true;
}

/* Splits `size` bytes off the front of `*cursor`. If it has fewer, nothing changes. */
HATS_MUST_USE static inline bool hats_take(hats_bytes *cursor, size_t size, hats_bytes *out) {
    if (size > cursor->size) {
        return false;
    }
    *out = (hats_bytes){cursor->data, size};
    if (size > 0) {
        cursor->data += size;
        cursor->size -= size;
    }
    return true;
}

/* Consumes the next byte if it is one of `choices`, and returns it; otherwise returns 0. */
static inline uint8_t hats_take_one_of(hats_bytes *cursor, const char *choices) {
    if (cursor->size == 0 || cursor->data[0] == 0 || strchr(choices, cursor->data[0]) == NULL) {
        return 0;
    }
    cursor->size--;
    return *cursor->data++;
}

/* Integers of 1 to 8 bytes, whatever the machine's own byte order. */
static inline void hats_store_le(uint8_t *out, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)(value >> (8 * i));
    }
}

static inline void hats_store_be(uint8_t *out, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[size - 1 - i] = (uint8_t)(value >> (8 * i));
    }
}

static inline uint64_t hats_load_le(const uint8_t *in, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint64_t)in[i] << (8 * i);
    }
    return value;
}

static inline uint64_t hats_load_be(const uint8_t *in, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | in[i];
    }
    return value;
}

/* Consumes a little-endian integer of `size` bytes. If there are fewer, nothing changes. */
HATS_MUST_USE static inline bool hats_take_le(hats_bytes *cursor, size_t size, uint64_t *value) {
    hats_bytes taken;
    if (!hats_take(cursor, size, &taken)) {
        return false;
    }
    *value = hats_load_le(taken.data, size);
    return true;
}

/* The same for `size` bytes, at least one, which are copied. */
HATS_MUST_USE static inline bool hats_take_copy(hats_bytes *cursor, size_t size, void *out) {
    hats_bytes taken;
    if (!hats_take(cursor, size, &taken)) {
        return false;
    }
    memcpy(out, taken.data, size);
    return true;
}

#endif
