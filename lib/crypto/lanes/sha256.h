/* SHA-256 with one message in each lane. */
#ifndef HATS_CRYPTO_LANES_SHA256_H
#define HATS_CRYPTO_LANES_SHA256_H

#include "crypto/lanes/types.h"
#include "crypto/wots.h"

enum {
    SCHEDULE_LEAD = 4 /* rounds; a word is then ready when its round comes */
};

HATS_INLINE lanes_u32 rotate_right(lanes_u32 x, uint32_t bits) {
    return x >> bits | x << (32 - bits);
}

/* FIPS 180-4, section 6.2.2: word t of the message schedule, from words t - 2, t - 7, t - 15 and
 * t - 16. */
HATS_INLINE lanes_u32 scheduled_word(lanes_u32 w2, lanes_u32 w7, lanes_u32 w15, lanes_u32 w16) {
    return w16 + (rotate_right(w15, 7) ^ rotate_right(w15, 18) ^ w15 >> 3) + w7 +
           (rotate_right(w2, 17) ^ rotate_right(w2, 19) ^ w2 >> 10);
}

typedef struct {
    lanes_u32 a, b, c, d, e, f, g, h;
} sha256_variables;

HATS_INLINE sha256_variables sha256_round(sha256_variables v, lanes_u32 word, size_t t) {
    const lanes_u32 t1 = v.h + (word + hats_sha256_k[t]) + (v.g ^ (v.e & (v.f ^ v.g))) +
                         (rotate_right(v.e, 6) ^ rotate_right(v.e, 11) ^ rotate_right(v.e, 25));
    const lanes_u32 t2 = (rotate_right(v.a, 2) ^ rotate_right(v.a, 13) ^ rotate_right(v.a, 22)) +
                         ((v.a & v.b) | (v.c & (v.a | v.b)));
    return (sha256_variables){t1 + t2, v.a, v.b, v.c, v.d + t1, v.e, v.f, v.g};
}

#if defined(LANES_SHORT_LOOPS)
/* A WebAssembly engine has no time to lay out 64 rounds well, and spills most of what they use. */
HATS_INLINE sha256_variables sha256_rounds(sha256_variables v, const lanes_u32 block[16]) {
    lanes_u32 w[64];
    HATS_UNROLL
    for (size_t t = 0; t < 16; t++) {
        w[t] = block[t];
    }
    HATS_NO_UNROLL
    for (size_t t = 0; t < 48; t++) {
        w[t + 16] = scheduled_word(w[t + 14], w[t + 9], w[t + 1], w[t]);
        v = sha256_round(v, w[t], t);
    }
    HATS_NO_UNROLL
    for (size_t t = 48; t < 64; t++) {
        v = sha256_round(v, w[t], t);
    }
    return v;
}
#else
/* Word t of the message schedule takes the place of word t - 16. */
HATS_INLINE sha256_variables sha256_rounds(sha256_variables v, lanes_u32 w[16]) {
    HATS_UNROLL
    for (size_t t = 0; t < 64; t++) {
        const size_t next = t + SCHEDULE_LEAD;
        if (next >= 16 && next < 64) {
            w[next % 16] = scheduled_word(w[(next - 2) % 16], w[(next - 7) % 16],
                                          w[(next - 15) % 16], w[next % 16]);
        }
        v = sha256_round(v, w[t % 16], t);
    }
    return v;
}
#endif

/* `w` is used up. */
HATS_INLINE void sha256_compress(lanes_u32 state[8], lanes_u32 w[16]) {
    const sha256_variables before = {state[0], state[1], state[2], state[3],
                                     state[4], state[5], state[6], state[7]};
    const sha256_variables v = sha256_rounds(before, w);
    state[0] += v.a;
    state[1] += v.b;
    state[2] += v.c;
    state[3] += v.d;
    state[4] += v.e;
    state[5] += v.f;
    state[6] += v.g;
    state[7] += v.h;
}

/* Word i of each lane's 64 bytes at `offset` goes to words[i]. */
HATS_INLINE void load_columns(const uint8_t *const rows[LANES], size_t offset,
                              lanes_u32 words[16]) {
    HATS_UNROLL
    for (size_t i = 0; i < 16; i++) {
        words[i] = lanes_load(rows[i % LANES] + offset + i / LANES * VECTOR_SIZE);
    }
    HATS_UNROLL
    for (size_t i = 0; i < 16; i += LANES) {
        lanes_transpose(words + i);
    }
}

/* The reverse, for the first `count` words of a digest. */
HATS_INLINE void store_columns(const lanes_u32 *words, size_t count, uint8_t *const rows[LANES]) {
    lanes_u32 square[LANES];
    HATS_UNROLL
    for (size_t i = 0; i < LANES; i++) {
        square[i] = lanes_big_endian(words[i % count]);
    }
    lanes_transpose(square);
    HATS_UNROLL
    for (size_t i = 0; i < LANES; i++) {
        memcpy(rows[i], &square[i], 4 * count);
    }
}

/* Up to LANES jobs; spare lanes repeat the last. */
static void sha256_finish_set(const hats_sha256_job *jobs, size_t count, size_t blocks) {
    const uint8_t *inputs[LANES];
    uint8_t *digests[LANES];
    lanes_u32 state[8];
    for (size_t i = 0; i < 8; i++) {
        state[i] = lanes_all(jobs[0].state[i]);
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        const hats_sha256_job *job = &jobs[lane < count ? lane : count - 1];
        inputs[lane] = job->blocks;
        digests[lane] = job->digest;
        for (size_t i = 0; job->state != jobs[0].state && i < 8; i++) {
            state[i][lane] = job->state[i];
        }
    }
    for (size_t block = 0; block < blocks; block++) {
        lanes_u32 w[16];
        load_columns(inputs, block * HATS_SHA256_BLOCK, w);
        HATS_UNROLL
        for (size_t i = 0; i < 16; i++) {
            w[i] = lanes_big_endian(w[i]);
        }
        sha256_compress(state, w);
    }
    store_columns(state, 8, digests);
}

static void sha256_finish(const hats_sha256_job *jobs, size_t count, size_t blocks) {
    for (size_t first = 0; first < count; first += LANES) {
        sha256_finish_set(jobs + first, count - first, blocks);
    }
}

/* One step in every lane. Inlined in a loop over the steps, the rounds and schedule words that
 * depend only on the address are hoisted out of it, and the zero words fold away. */
HATS_INLINE void wots_step(const lanes_u32 seed_and_address[12], lanes_u32 index, uint32_t step,
                           const lanes_u32 node[4], lanes_u32 state[8]) {
    lanes_u32 w[16] = {
        seed_and_address[8],
        seed_and_address[9],
        seed_and_address[10],
        seed_and_address[11],
        index << 16,
        step << 16 | node[0] >> 16,
        node[0] << 16 | node[1] >> 16,
        node[1] << 16 | node[2] >> 16,
        node[2] << 16 | node[3] >> 16,
        node[3] << 16 | 0x8000,
        [15] = lanes_all(WOTS_STEP_BITS),
    };
    HATS_UNROLL
    for (size_t i = 0; i < 8; i++) {
        state[i] = seed_and_address[i];
    }
    sha256_compress(state, w);
}

/* Up to LANES chains; spare lanes repeat the last. All lanes take the same step at the same time,
 * and a chain keeps its node until its first step comes. */
static void run_chain_set(hats_wots *signatures, const uint16_t *chains, size_t count) {
    _Alignas(VECTOR_SIZE) uint8_t starts[LANES][64];
    const uint8_t *rows[LANES];
    uint8_t *nodes[LANES];
    uint32_t indices[LANES];
    uint32_t first_steps[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint16_t chain = chains[lane < count ? lane : count - 1];
        const hats_wots *wots = &signatures[hats_chain_signature(chain)];
        nodes[lane] = hats_chain_node(signatures, chain);
        indices[lane] = hats_chain_index(chain);
        first_steps[lane] = hats_chain_first_step(chain);
        memcpy(starts[lane], wots->seed_state, sizeof wots->seed_state);
        memcpy(starts[lane] + 32, wots->address, sizeof wots->address);
        memcpy(starts[lane] + 48, nodes[lane], SLH_N);
        rows[lane] = starts[lane];
    }
    lanes_u32 start[16];
    lanes_u32 node[4];
    load_columns(rows, 0, start);
    HATS_UNROLL
    for (size_t i = 0; i < 4; i++) {
        node[i] = lanes_big_endian(start[12 + i]);
    }
    const lanes_u32 index = lanes_load(indices);
    const lanes_i32 first_step = (lanes_i32)lanes_load(first_steps);
    for (uint32_t step = first_steps[0]; step < SLH_W - 1; step++) {
        lanes_u32 next[8];
        wots_step(start, index, step, node, next);
        const lanes_u32 is_waiting = (lanes_u32)(first_step > (int32_t)step);
        HATS_UNROLL
        for (size_t i = 0; i < 4; i++) {
            node[i] = (node[i] & is_waiting) | (next[i] & ~is_waiting);
        }
    }
    store_columns(node, 4, nodes);
}

static void run_chains(hats_wots *signatures, const uint16_t *chains, size_t count) {
    for (size_t first = 0; first < count; first += LANES) {
        run_chain_set(signatures, chains + first, count - first);
    }
}

#endif
