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

/* Word t of the message schedule takes the place of word t - 16. */
HATS_INLINE void extend_schedule(lanes_u32 w[16], size_t t) {
    const lanes_u32 x = w[(t - 15) % 16];
    const lanes_u32 y = w[(t - 2) % 16];
    w[t % 16] += (rotate_right(x, 7) ^ rotate_right(x, 18) ^ x >> 3) + w[(t - 7) % 16] +
                 (rotate_right(y, 17) ^ rotate_right(y, 19) ^ y >> 10);
}

/* FIPS 180-4, section 6.2.2. `w` is used up. */
HATS_INLINE void sha256_compress(lanes_u32 state[8], lanes_u32 w[16]) {
    lanes_u32 a = state[0], b = state[1], c = state[2], d = state[3];
    lanes_u32 e = state[4], f = state[5], g = state[6], h = state[7];
    HATS_UNROLL
    for (size_t t = 0; t < 64; t++) {
        if (t + SCHEDULE_LEAD >= 16 && t + SCHEDULE_LEAD < 64) {
            extend_schedule(w, t + SCHEDULE_LEAD);
        }
        const lanes_u32 t1 = h + (w[t % 16] + hats_sha256_k[t]) + (g ^ (e & (f ^ g))) +
                             (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25));
        const lanes_u32 t2 = (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
                             ((a & b) | (c & (a | b)));
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    state[5] += f;
    state[6] += g;
    state[7] += h;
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
    const size_t at_once = count < LANES ? count : LANES;
    HATS_UNROLL
    for (size_t first = 0; first < count; first += at_once) {
        lanes_u32 square[LANES];
        HATS_UNROLL
        for (size_t i = 0; i < LANES; i++) {
            square[i] = lanes_big_endian(words[first + i % at_once]);
        }
        lanes_transpose(square);
        HATS_UNROLL
        for (size_t i = 0; i < LANES; i++) {
            memcpy(rows[i] + 4 * first, &square[i], 4 * at_once);
        }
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
