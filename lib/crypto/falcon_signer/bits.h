/* Fields packed most significant bit first, as in all of Falcon's encodings. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_BITS_H
#define HATS_CRYPTO_FALCON_SIGNER_BITS_H

#include "base/bytes.h"

/* Writes the low `width` bits of `value` into zeroed bytes, and advances `*position`. */
static inline void bits_put(uint8_t *bytes, size_t *position, uint32_t value, uint32_t width) {
    for (uint32_t i = width; i-- > 0; ++*position) {
        bytes[*position / 8] |= (uint8_t)((value >> i & 1) << (7 - *position % 8));
    }
}

/* Reads a number in two's complement. */
static inline int32_t bits_take_signed(const uint8_t *bytes, size_t *position, uint32_t width) {
    int32_t value = 0;
    for (uint32_t i = 0; i < width; i++, ++*position) {
        const int32_t bit = bytes[*position / 8] >> (7 - *position % 8) & 1;
        value = i == 0 ? -bit : 2 * value + bit;
    }
    return value;
}

#endif
