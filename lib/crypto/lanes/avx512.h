/* Sixteen lanes. Needs AVX-512 F, BW, DQ and VL. */
#ifndef HATS_CRYPTO_LANES_AVX512_H
#define HATS_CRYPTO_LANES_AVX512_H

#define LANES 16
#include "crypto/lanes/types.h"

#include <immintrin.h>

HATS_INLINE void lanes_transpose(lanes_u32 rows[LANES]) {
    __m512i pairs[LANES];
    __m512i quads[LANES];
    HATS_UNROLL
    for (size_t i = 0; i < LANES; i += 2) {
        pairs[i] = _mm512_unpacklo_epi32((__m512i)rows[i], (__m512i)rows[i + 1]);
        pairs[i + 1] = _mm512_unpackhi_epi32((__m512i)rows[i], (__m512i)rows[i + 1]);
    }
    HATS_UNROLL
    for (size_t i = 0; i < LANES; i += 2) {
        const size_t from = i / 4 * 4 + i / 2 % 2;
        quads[i] = _mm512_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[i + 1] = _mm512_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    HATS_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const __m512i top_even = _mm512_shuffle_i32x4(quads[i], quads[i + 4], 0x88);
        const __m512i top_odd = _mm512_shuffle_i32x4(quads[i], quads[i + 4], 0xdd);
        const __m512i bottom_even = _mm512_shuffle_i32x4(quads[i + 8], quads[i + 12], 0x88);
        const __m512i bottom_odd = _mm512_shuffle_i32x4(quads[i + 8], quads[i + 12], 0xdd);
        rows[i] = (lanes_u32)_mm512_shuffle_i32x4(top_even, bottom_even, 0x88);
        rows[i + 4] = (lanes_u32)_mm512_shuffle_i32x4(top_odd, bottom_odd, 0x88);
        rows[i + 8] = (lanes_u32)_mm512_shuffle_i32x4(top_even, bottom_even, 0xdd);
        rows[i + 12] = (lanes_u32)_mm512_shuffle_i32x4(top_odd, bottom_odd, 0xdd);
    }
}

HATS_INLINE lanes_u32 lanes_swap_bytes(lanes_u32 x) {
    const __m128i order = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    return (lanes_u32)_mm512_shuffle_epi8((__m512i)x, _mm512_broadcast_i32x4(order));
}

HATS_INLINE bool lanes_any(lanes_i32 mask) {
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
}

HATS_INLINE lanes_u32 lanes_permute(lanes_u32 x, lanes_u32 from) {
    return (lanes_u32)_mm512_permutexvar_epi32((__m512i)from, (__m512i)x);
}

HATS_INLINE lanes_u64 lanes_multiply_low_halves(lanes_u64 a, lanes_u64 b) {
    return (lanes_u64)_mm512_mul_epi32((__m512i)a, (__m512i)b);
}

#endif
