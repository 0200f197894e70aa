/* Falcon-512 in lanes, step for step as in crypto/falcon.c. */
#ifndef HATS_CRYPTO_LANES_FALCON_H
#define HATS_CRYPTO_LANES_FALCON_H

#include "crypto/falcon.h"
#include "crypto/lanes/ntt.h"
#include "crypto/lanes/sponge.h"

#include <pthread.h>

enum {
    FALCON_VECTORS = HATS_FALCON_N / LANES,
    POINT_STREAM_SIZE = SQUEEZE_SIZE(9 * 136, 1092)
};

static ntt_tables falcon_table_memory;

static inline void make_falcon_tables(void) {
    make_ntt_tables(HATS_FALCON_RING, &falcon_table_memory);
}

static inline const ntt_tables *falcon_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_falcon_tables);
    return &falcon_table_memory;
}

static inline bool falcon_expand_key(hats_bytes encoded, void *key) {
    hats_falcon_expanded_key *out = key;
    uint16_t h[HATS_FALCON_N];
    if (!hats_falcon_decode_key(encoded, h)) {
        return false;
    }
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        out->h[i] = h[i];
    }
    lanes_ntt(falcon_tables(), (lanes_u32 *)out->h);
    return true;
}

/* HashToPoint's numbers, not yet taken modulo q. False if the stream runs out. */
static inline bool sample_point(const uint8_t stream[POINT_STREAM_SIZE],
                                uint16_t c[POINT_STREAM_SIZE / 2]) {
    size_t count = 0;
    for (size_t at = 0; at < POINT_STREAM_SIZE; at += 2) {
        const uint16_t t = (uint16_t)(stream[at] << 8 | stream[at + 1]);
        c[count] = t;
        count += t < FALCON_SAMPLE_LIMIT;
    }
    return count >= HATS_FALCON_N;
}

/* |s1|^2 + |s2|^2. A lane adds up at most 64 * (6144^2 + 2047^2), which is below 2^32. */
static inline uint64_t squared_norm(const hats_falcon_expanded_key *key,
                                    const uint16_t c[HATS_FALCON_N],
                                    const int16_t s2[HATS_FALCON_N]) {
    typedef int16_t lanes_i16 __attribute__((vector_size(2 * LANES)));
    typedef uint16_t lanes_u16 __attribute__((vector_size(2 * LANES)));
    const ntt_tables *tables = falcon_tables();
    lanes_u32 w[FALCON_VECTORS];
    lanes_u32 squares = {0};
    for (size_t i = 0; i < FALCON_VECTORS; i++) {
        lanes_i16 narrow;
        memcpy(&narrow, s2 + i * LANES, sizeof narrow);
        w[i] = (lanes_u32) __builtin_convertvector(narrow, lanes_i32);
        squares += w[i] * w[i];
    }
    lanes_ntt(tables, w);
    for (size_t i = 0; i < FALCON_VECTORS; i++) {
        wide_sum product = {0};
        add_product(&product, w[i], lanes_load(key->h + i * LANES));
        w[i] = reduce_sum(tables, product);
    }
    lanes_inverse_ntt(tables, w);
    for (size_t i = 0; i < FALCON_VECTORS; i++) {
        lanes_u16 narrow;
        memcpy(&narrow, c + i * LANES, sizeof narrow);
        const lanes_u32 shifted =
            __builtin_convertvector(narrow, lanes_u32) - w[i] + HATS_FALCON_Q / 2;
        const lanes_u32 s1 =
            multiply_exactly(HATS_FALCON_Q, shifted, &tables->one) - HATS_FALCON_Q / 2;
        squares += s1 * s1;
    }
    uint64_t norm = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        norm += squares[lane];
    }
    return norm;
}

/* Up to SPONGES checks. */
static inline void falcon_verify_set(const hats_task *tasks, size_t count) {
    uint8_t nonces[SPONGES][HATS_FALCON_NONCE_SIZE];
    int16_t s2[SPONGES][HATS_FALCON_N];
    hats_message messages[SPONGES] = {0};
    hats_task decoded[SPONGES];
    size_t decoded_count = 0;
    for (size_t i = 0; i < count; i++) {
        hats_signature_check *check = tasks[i].check;
        uint8_t *nonce = nonces[decoded_count];
        check->holds = false;
        if (hats_falcon_decode_signature(check->signature, nonce, s2[decoded_count])) {
            messages[decoded_count] =
                (hats_message){{nonce, HATS_FALCON_NONCE_SIZE}, check->message};
            decoded[decoded_count++] = tasks[i];
        }
    }
    uint8_t streams[SPONGES * POINT_STREAM_SIZE];
    sponge_many(HATS_SHAKE256(POINT_STREAM_SIZE), messages, decoded_count, streams);
    for (size_t i = 0; i < decoded_count; i++) {
        uint16_t c[POINT_STREAM_SIZE / 2];
        if (!sample_point(streams + i * POINT_STREAM_SIZE, c)) {
            hats_falcon_hash_to_point(nonces[i], decoded[i].check->message, c);
        }
        decoded[i].check->holds = squared_norm(decoded[i].key, c, s2[i]) <= HATS_FALCON_BOUND;
    }
}

static inline void falcon_verify(const hats_task *tasks, size_t count) {
    for (size_t first = 0; first < count; first += SPONGES) {
        falcon_verify_set(tasks + first, count - first < SPONGES ? count - first : SPONGES);
    }
}

#endif
