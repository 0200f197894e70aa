/* Sixteen lanes in plain C, so that any machine can test the lane-wise code at AVX-512's width. */
#ifndef HATS_TESTS_LIB_CRYPTO_LANES_PLAIN_H
#define HATS_TESTS_LIB_CRYPTO_LANES_PLAIN_H

#define LANES 16
#define SQUEEZE_SIZE(ample, average) (average)
#define HATS_KEEP_LOOPS
#include "crypto/lanes/types.h"

HATS_INLINE void lanes_transpose(lanes_u32 rows[LANES]) {
    uint32_t in[LANES][LANES];
    uint32_t out[LANES][LANES];
    memcpy(in, rows, sizeof in);
    for (size_t i = 0; i < LANES * LANES; i++) {
        out[i / LANES][i % LANES] = in[i % LANES][i / LANES];
    }
    memcpy(rows, out, sizeof out);
}

HATS_INLINE lanes_u32 lanes_swap_bytes(lanes_u32 x) {
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}

HATS_INLINE bool lanes_any(lanes_i32 mask) {
    int32_t all = 0;
    for (size_t i = 0; i < LANES; i++) {
        all |= mask[i];
    }
    return all != 0;
}

HATS_INLINE lanes_u32 lanes_permute(lanes_u32 x, lanes_u32 from) {
    lanes_u32 result = {0};
    for (size_t i = 0; i < LANES; i++) {
        result[i] = x[from[i]];
    }
    return result;
}

HATS_INLINE lanes_u64 lanes_multiply_low_halves(lanes_u64 a, lanes_u64 b) {
    const uint64_t sign = 0x80000000;
    return (((a & UINT32_MAX) ^ sign) - sign) * (((b & UINT32_MAX) ^ sign) - sign);
}

#endif
