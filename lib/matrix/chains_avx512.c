/* Sixteen chains, one in each lane. A node stays in registers, word by word, from the leaf to the
 * top, which saves the padding, byte swapping and transposing that hats_sha256_many does for every
 * message. The constant words of the prefix and the padding fold away when the rounds unroll. */
#include "matrix/chains.h"

#if defined(__x86_64__)

#include "crypto/sha256_blocks.h"

#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f")))
#define INLINE static inline __attribute__((always_inline)) AVX512

typedef uint32_t words __attribute__((vector_size(64)));

/* The first argument is the truth table of the other three. */
#define LOGIC(table, a, b, c) \
    ((words)_mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), table))
#define XOR(a, b, c) LOGIC(0x96, a, b, c)
#define CHOOSE(a, b, c) LOGIC(0xCA, a, b, c)
#define MAJORITY(a, b, c) LOGIC(0xE8, a, b, c)
#define ROTATE(x, bits) ((words)_mm512_ror_epi32((__m512i)(x), bits))

enum {
    PREFIX_SIZE = sizeof HATS_CORTEX_NODE_PREFIX - 1
};
_Static_assert(PREFIX_SIZE == 34, "the children start in the middle of the ninth word");

INLINE words in_every_lane(uint32_t word) {
    return (words){0} + word;
}

/* Word `index` of `bytes`, big-endian. */
static inline uint32_t word_at(const uint8_t *bytes, size_t index) {
    bytes += 4 * index;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* FIPS 180-4, 6.2.2. The working variables rotate through `v` instead of moving. */
INLINE void compress(words state[8], words w[16]) {
    words v[8] = {state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]};
#pragma GCC unroll 64
    for (uint32_t t = 0; t < 64; t++) {
        if (t >= 16) {
            const words x = w[(t - 15) % 16];
            const words y = w[(t - 2) % 16];
            w[t % 16] += XOR(ROTATE(x, 7), ROTATE(x, 18), x >> 3) + w[(t - 7) % 16] +
                         XOR(ROTATE(y, 17), ROTATE(y, 19), y >> 10);
        }
        const words a = v[(0 - t) % 8];
        const words e = v[(4 - t) % 8];
        const words sum = w[t % 16] + hats_sha256_k[t] + v[(7 - t) % 8] +
                          CHOOSE(e, v[(5 - t) % 8], v[(6 - t) % 8]) +
                          XOR(ROTATE(e, 6), ROTATE(e, 11), ROTATE(e, 25));
        v[(3 - t) % 8] += sum;
        v[(7 - t) % 8] = sum + MAJORITY(a, v[(1 - t) % 8], v[(2 - t) % 8]) +
                         XOR(ROTATE(a, 2), ROTATE(a, 13), ROTATE(a, 22));
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        state[i] += v[i];
    }
}

/* `is_right` has all bits set in the lanes where `node` is the right child. */
INLINE void hash_parent(const words node[8], words is_right, const uint8_t *empty,
                        words parent[8]) {
    static const uint8_t prefix[PREFIX_SIZE + 2] = HATS_CORTEX_NODE_PREFIX;
    words w[32] = {[8] = in_every_lane(word_at(prefix, 8)),
                   [24] = in_every_lane(0x8000),
                   [31] = in_every_lane(8 * (PREFIX_SIZE + 2 * HATS_HASH_SIZE))};
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        const words sibling = in_every_lane(word_at(empty, i));
        const words left = CHOOSE(is_right, sibling, node[i]);
        const words right = CHOOSE(is_right, node[i], sibling);
        w[i] = in_every_lane(word_at(prefix, i));
        w[8 + i] |= left >> 16;
        w[9 + i] |= left << 16;
        w[16 + i] |= right >> 16;
        w[17 + i] |= right << 16;
        parent[i] = in_every_lane(hats_sha256_initial[i]);
    }
    compress(parent, w);
    compress(parent, w + 16);
}

AVX512 void hats_cortex_climb_avx512(const hats_smt_rules *rules, const hats_cortex_chain *chains,
                                     size_t count) {
    words node[8] = {{0}};
    words path[8] = {{0}};
    words top = {0};
    uint32_t highest = HATS_SMT_DEPTH;
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t i = 0; i < 8; i++) {
            node[i][lane] = word_at(chains[lane].hash, i);
            path[i][lane] = word_at(chains[lane].leaf->path, i);
        }
        top[lane] = chains[lane].top;
        highest = chains[lane].top < highest ? chains[lane].top : highest;
    }
    for (uint32_t depth = HATS_SMT_DEPTH; depth-- > highest;) {
        words parent[8];
        hash_parent(node, -(path[depth / 32] >> (31 - depth % 32) & 1), rules->empty[depth + 1],
                    parent);
        const words is_climbing = (words)(top <= in_every_lane(depth));
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            node[i] = CHOOSE(is_climbing, parent[i], node[i]);
        }
    }
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t i = 0; i < 8; i++) {
            hats_store_be(chains[lane].hash + 4 * i, node[i][lane], 4);
        }
    }
}

#endif
