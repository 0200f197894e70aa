/* SHA-256 in WebAssembly's vectors. Each has four lanes, and two are run side by side, since one
 * would wait for its own results. It is written with the compiler's vector extension alone, so that
 * any machine can test it. */
#include "crypto/backend.h"

#define LANES 8
#define LANES_SHA256_ONLY
#define LANES_SHORT_LOOPS
#include "crypto/lanes/types.h"

typedef uint32_t half __attribute__((vector_size(16)));
typedef uint8_t half_bytes __attribute__((vector_size(16)));

HATS_INLINE void lanes_transpose(lanes_u32 rows[LANES]) {
    half in[LANES][2];
    half out[LANES][2];
    memcpy(in, rows, sizeof in);
    HATS_UNROLL
    for (size_t square = 0; square < 4; square++) {
        const size_t i = square / 2, j = square % 2;
        const half a = __builtin_shufflevector(in[4 * i][j], in[4 * i + 1][j], 0, 4, 1, 5);
        const half b = __builtin_shufflevector(in[4 * i][j], in[4 * i + 1][j], 2, 6, 3, 7);
        const half c = __builtin_shufflevector(in[4 * i + 2][j], in[4 * i + 3][j], 0, 4, 1, 5);
        const half d = __builtin_shufflevector(in[4 * i + 2][j], in[4 * i + 3][j], 2, 6, 3, 7);
        out[4 * j][i] = __builtin_shufflevector(a, c, 0, 1, 4, 5);
        out[4 * j + 1][i] = __builtin_shufflevector(a, c, 2, 3, 6, 7);
        out[4 * j + 2][i] = __builtin_shufflevector(b, d, 0, 1, 4, 5);
        out[4 * j + 3][i] = __builtin_shufflevector(b, d, 2, 3, 6, 7);
    }
    memcpy(rows, out, sizeof out);
}

HATS_INLINE lanes_u32 lanes_swap_bytes(lanes_u32 x) {
    half_bytes halves[2];
    memcpy(halves, &x, sizeof x);
    HATS_UNROLL
    for (size_t i = 0; i < 2; i++) {
        halves[i] = __builtin_shufflevector(halves[i], halves[i], 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9,
                                            8, 15, 14, 13, 12);
    }
    return lanes_load(halves);
}

#include "crypto/lanes/sha256.h"

const hats_sha256_lanes hats_sha256_simd128 = {LANES, sha256_finish, run_chains};
