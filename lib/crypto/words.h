/* Whole words in a fixed byte order. Unlike the loops of base/bytes.h, each is certain to compile
 * to one load or store. */
#ifndef HATS_CRYPTO_WORDS_H
#define HATS_CRYPTO_WORDS_H

#include "base/bytes.h"

#define HATS_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline uint64_t hats_le64(const uint8_t *in) {
    uint64_t word;
    memcpy(&word, in, sizeof word);
    return HATS_IS_BIG_ENDIAN ? __builtin_bswap64(word) : word;
}

static inline void hats_put_le64(uint8_t *out, uint64_t value) {
    const uint64_t word = HATS_IS_BIG_ENDIAN ? __builtin_bswap64(value) : value;
    memcpy(out, &word, sizeof word);
}

static inline uint32_t hats_le32(const uint8_t *in) {
    uint32_t word;
    memcpy(&word, in, sizeof word);
    return HATS_IS_BIG_ENDIAN ? __builtin_bswap32(word) : word;
}

static inline uint32_t hats_be32(const uint8_t *in) {
    return __builtin_bswap32(hats_le32(in));
}

static inline void hats_put_be32(uint8_t *out, uint32_t value) {
    const uint32_t word = HATS_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
    memcpy(out, &word, sizeof word);
}

#endif
