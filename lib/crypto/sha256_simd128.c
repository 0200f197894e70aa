/* SHA-256 in four lanes, which is what WebAssembly has. It is written with the compiler's vector
 * extension alone, so that any machine can test it. */
#include "crypto/backend.h"

#define LANES 4
#include "crypto/lanes/types.h"

typedef uint8_t lanes_u8 __attribute__((vector_size(4 * LANES)));

HATS_INLINE void lanes_transpose(lanes_u32 rows[LANES]) {
    const lanes_u32 a = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const lanes_u32 b = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const lanes_u32 c = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const lanes_u32 d = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = __builtin_shufflevector(a, c, 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(a, c, 2, 3, 6, 7);
    rows[2] = __builtin_shufflevector(b, d, 0, 1, 4, 5);
    rows[3] = __builtin_shufflevector(b, d, 2, 3, 6, 7);
}

HATS_INLINE lanes_u32 lanes_swap_bytes(lanes_u32 x) {
    return (lanes_u32)__builtin_shufflevector((lanes_u8)x, (lanes_u8)x, 3, 2, 1, 0, 7, 6, 5, 4, 11,
                                              10, 9, 8, 15, 14, 13, 12);
}

#include "crypto/lanes/sha256.h"

const hats_sha256_lanes hats_sha256_simd128 = {LANES, sha256_finish, run_chains};
