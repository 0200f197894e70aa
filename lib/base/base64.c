#include "base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* Four digits, or three bytes. */
typedef struct {
    uint8_t bytes[3];
    size_t size;
} group;

void hats_base64_append(hats_buffer *out, hats_bytes data) {
    for (hats_bytes taken;
         data.size > 0 && hats_take(&data, data.size < 3 ? data.size : 3, &taken);) {
        const uint64_t bits = hats_load_be(taken.data, taken.size) << (8 * (3 - taken.size));
        char digits[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= taken.size; i++) {
            digits[i] = alphabet[bits >> (18 - 6 * i) & 63];
        }
        hats_buffer_append(out, digits, sizeof digits);
    }
}

size_t hats_base64_size(hats_bytes text) {
    size_t size = text.size / 4 * 3;
    for (size_t i = 1; i <= 2 && size > 0 && text.data[text.size - i] == '='; i++) {
        size--;
    }
    return size;
}

/* One more than the digit's value, or 0 for any other byte. It is a sum, not a search, because
 * secret keys pass through here. */
static uint32_t rank_of(uint8_t c) {
    return (uint32_t)(((uint8_t)(c - 'A') < 26) * (c - 'A' + 1) +
                      ((uint8_t)(c - 'a') < 26) * (c - 'a' + 27) +
                      ((uint8_t)(c - '0') < 10) * (c - '0' + 53) + (c == '+') * 63 +
                      (c == '/') * 64);
}

/* Only the last group may be padded. Its unused bits end up in bytes[size]. */
static bool take_group(hats_bytes *text, group *out) {
    hats_bytes digits;
    if (!hats_take(text, 4, &digits)) {
        return false;
    }
    out->size = text->size == 0 ? hats_base64_size(digits) : 3;
    uint32_t bits = 0;
    for (size_t i = 0; i <= out->size; i++) {
        const uint32_t rank = rank_of(digits.data[i]);
        if (rank == 0) {
            return false;
        }
        bits |= (rank - 1) << (18 - 6 * i);
    }
    hats_store_be(out->bytes, bits, sizeof out->bytes);
    return true;
}

bool hats_base64_decode(hats_bytes text, uint8_t *out, size_t size) {
    if (hats_base64_size(text) != size) {
        return false;
    }
    for (group next; text.size > 0; size -= next.size) {
        if (!take_group(&text, &next) || next.size > size) {
            return false;
        }
        if (next.size < 3 && next.bytes[next.size] != 0) {
            return false;
        }
        memcpy(out, next.bytes, next.size);
        out += next.size;
    }
    return true;
}

bool hats_base64_append_decoded(hats_buffer *out, hats_bytes text) {
    while (text.size > 0) {
        group next;
        if (!take_group(&text, &next)) {
            return false;
        }
        hats_buffer_append(out, next.bytes, next.size);
    }
    return true;
}
