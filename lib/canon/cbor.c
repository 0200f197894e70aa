#include "canon/cbor.h"

/* The major types of RFC 8949, 3.1, and the simple values of 3.3. */
enum {
    UNSIGNED = 0,
    NEGATIVE = 1,
    BYTES = 2,
    TEXT = 3,
    ARRAY = 4,
    MAP = 5,
    TAG = 6,
    SIMPLE = 7,

    SIMPLE_FALSE = 20,
    SIMPLE_TRUE = 21,
    SIMPLE_NULL = 22,
};

/* A value below 24 is in the first byte. There, 24 to 27 say that it follows in 1, 2, 4 or 8. */
static void append_head(hats_buffer *out, uint64_t major, uint64_t value) {
    uint64_t first = value;
    size_t size = 0;
    if (value >= 24) {
        for (first = 24, size = 1; size < sizeof value && value >> (8 * size) != 0; size *= 2) {
            first++;
        }
    }
    uint8_t head[1 + sizeof value] = {(uint8_t)(major << 5 | first)};
    for (size_t i = 0; i < size; i++) {
        head[size - i] = (uint8_t)(value >> (8 * i));
    }
    hats_buffer_append(out, head, 1 + size);
}

void hats_cbor_uint(hats_buffer *out, uint64_t value) {
    append_head(out, UNSIGNED, value);
}

void hats_cbor_int(hats_buffer *out, int64_t value) {
    append_head(out, value < 0 ? NEGATIVE : UNSIGNED,
                value < 0 ? ~(uint64_t)value : (uint64_t)value);
}

void hats_cbor_bool(hats_buffer *out, bool value) {
    append_head(out, SIMPLE, value ? SIMPLE_TRUE : SIMPLE_FALSE);
}

void hats_cbor_null(hats_buffer *out) {
    append_head(out, SIMPLE, SIMPLE_NULL);
}

void hats_cbor_bytes(hats_buffer *out, const uint8_t *data, size_t size) {
    append_head(out, BYTES, size);
    hats_buffer_append(out, data, size);
}

void hats_cbor_sized_text(hats_buffer *out, hats_bytes text) {
    append_head(out, TEXT, text.size);
    hats_buffer_append(out, text.data, text.size);
}

void hats_cbor_text(hats_buffer *out, const char *text) {
    if (text == NULL) {
        hats_cbor_null(out);
    } else {
        hats_cbor_sized_text(out, hats_bytes_of(text));
    }
}

void hats_cbor_array(hats_buffer *out, size_t items) {
    append_head(out, ARRAY, items);
}

void hats_cbor_map(hats_buffer *out, size_t pairs) {
    append_head(out, MAP, pairs);
}

void hats_cbor_tag(hats_buffer *out, uint64_t tag) {
    append_head(out, TAG, tag);
}
