#include "base64.h"

bool hats_h33_base64_decode(hats_bytes text, uint8_t *out, size_t *size) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (text.size % 4 != 0) {
        return false;
    }
    for (size_t padding = 0; padding < 2 && text.size > 0 && text.data[text.size - 1] == '=';
         padding++) {
        text.size--;
    }
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    *size = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = memchr(alphabet, text.data[i], sizeof alphabet - 1);
        if (digit == NULL) {
            return false;
        }
        bits = bits << 6 | (uint32_t)(digit - alphabet);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            out[(*size)++] = (uint8_t)(bits >> bit_count);
            bits &= (1U << bit_count) - 1;
        }
    }
    return bits == 0;
}
