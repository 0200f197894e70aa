/* Vectors of LANES 32-bit words. The headers in this directory are written once over that width and
 * compiled once for each back end. A back end's first header defines LANES, includes this one, and
 * supplies the operations declared here, which the compiler's vector extension lacks. */
#ifndef HATS_CRYPTO_LANES_TYPES_H
#define HATS_CRYPTO_LANES_TYPES_H

#include "crypto/unroll.h"
#include "crypto/words.h"

enum {
    VECTOR_SIZE = 4 * LANES
};

typedef uint32_t lanes_u32 __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t lanes_i32 __attribute__((vector_size(4 * LANES), may_alias));
typedef uint64_t lanes_u64 __attribute__((vector_size(4 * LANES)));

HATS_INLINE void lanes_transpose(lanes_u32 rows[LANES]);
HATS_INLINE lanes_u32 lanes_swap_bytes(lanes_u32 x);

HATS_INLINE lanes_u32 lanes_all(uint32_t value) {
    return (lanes_u32){0} + value;
}

/* In the machine's byte order, from any address. */
HATS_INLINE lanes_u32 lanes_load(const void *from) {
    lanes_u32 x;
    memcpy(&x, from, sizeof x);
    return x;
}

/* Each converts both ways between the machine's byte order and the one named. */
HATS_INLINE lanes_u32 lanes_big_endian(lanes_u32 x) {
    return HATS_IS_BIG_ENDIAN ? x : lanes_swap_bytes(x);
}

HATS_INLINE lanes_u32 lanes_little_endian(lanes_u32 x) {
    return HATS_IS_BIG_ENDIAN ? lanes_swap_bytes(x) : x;
}

#if !defined(LANES_SHA256_ONLY)
HATS_INLINE bool lanes_any(lanes_i32 mask);

/* Lane i of the result is lane from[i] of x. */
HATS_INLINE lanes_u32 lanes_permute(lanes_u32 x, lanes_u32 from);

/* The signed 64-bit products of the low 32 bits of each pair of words. */
HATS_INLINE lanes_u64 lanes_multiply_low_halves(lanes_u64 a, lanes_u64 b);

/* LANES fields of up to 24 bits, least significant first. It reads a whole vector. */
HATS_INLINE lanes_u32 lanes_unpack(const uint8_t *from, uint32_t bits) {
    static const uint32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const lanes_u32 words = lanes_little_endian(lanes_load(from));
    const lanes_u32 position = lanes_load(numbers) * bits;
    const lanes_u32 low = lanes_permute(words, position >> 5) >> (position & 31);
    const lanes_u32 high = lanes_permute(words, (position >> 5) + 1) << 1 << (31 - (position & 31));
    return (low | high) & ((1U << bits) - 1);
}
#endif

#endif
