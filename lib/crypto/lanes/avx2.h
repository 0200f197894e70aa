/* Eight lanes. Needs -mavx2. */
#ifndef HATS_CRYPTO_LANES_AVX2_H
#define HATS_CRYPTO_LANES_AVX2_H

#define LANES 8
#include "crypto/lanes/types.h"

#include <immintrin.h>

HATS_INLINE void lanes_transpose(lanes_u32 rows[LANES]) {
    __m256i pairs[LANES];
    __m256i quads[LANES];
    HATS_UNROLL
    for (size_t i = 0; i < LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
    }
    HATS_UNROLL
    for (size_t i = 0; i < LANES; i += 2) {
        const size_t from = i / 4 * 4 + i / 2 % 2;
        quads[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    HATS_UNROLL
    for (size_t i = 0; i < 4; i++) {
        rows[i] = (lanes_u32)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = (lanes_u32)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x31);
    }
}

HATS_INLINE lanes_u32 lanes_swap_bytes(lanes_u32 x) {
    const __m128i order = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    return (lanes_u32)_mm256_shuffle_epi8((__m256i)x, _mm256_broadcastsi128_si256(order));
}

HATS_INLINE bool lanes_any(lanes_i32 mask) {
    return _mm256_testz_si256((__m256i)mask, (__m256i)mask) == 0;
}

HATS_INLINE lanes_u32 lanes_permute(lanes_u32 x, lanes_u32 from) {
    return (lanes_u32)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)from);
}

HATS_INLINE lanes_u64 lanes_multiply_low_halves(lanes_u64 a, lanes_u64 b) {
    return (lanes_u64)_mm256_mul_epi32((__m256i)a, (__m256i)b);
}

#endif
