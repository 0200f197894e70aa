#include "canon/cbor.h"

#include <cbor.h>

enum {
    LONGEST_HEAD = 9
};

void hats_cbor_uint(hats_buffer *out, uint64_t value) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_uint(value, head, sizeof head));
}

void hats_cbor_int(hats_buffer *out, int64_t value) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head,
                       value < 0 ? cbor_encode_negint(~(uint64_t)value, head, sizeof head)
                                 : cbor_encode_uint((uint64_t)value, head, sizeof head));
}

void hats_cbor_bool(hats_buffer *out, bool value) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_bool(value, head, sizeof head));
}

void hats_cbor_null(hats_buffer *out) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_null(head, sizeof head));
}

void hats_cbor_bytes(hats_buffer *out, const uint8_t *data, size_t size) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_bytestring_start(size, head, sizeof head));
    hats_buffer_append(out, data, size);
}

void hats_cbor_sized_text(hats_buffer *out, hats_bytes text) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_string_start(text.size, head, sizeof head));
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
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_array_start(items, head, sizeof head));
}

void hats_cbor_map(hats_buffer *out, size_t pairs) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_map_start(pairs, head, sizeof head));
}

void hats_cbor_tag(hats_buffer *out, uint64_t tag) {
    uint8_t head[LONGEST_HEAD];
    hats_buffer_append(out, head, cbor_encode_tag(tag, head, sizeof head));
}
