/* ML-DSA-65 in lanes, step for step as in crypto/ml_dsa.c. Each polynomial is spread over the
 * lanes, and each hash is done for the whole group at once. */
#ifndef HATS_CRYPTO_LANES_ML_DSA_H
#define HATS_CRYPTO_LANES_ML_DSA_H

#include "crypto/lanes/ntt.h"
#include "crypto/lanes/sponge.h"
#include "crypto/ml_dsa.h"

#include <pthread.h>

enum {
    ML_DSA_VECTORS = ML_DSA_N / LANES,
    MATRIX_STREAM_SIZE = SQUEEZE_SIZE(5 * 168, 3 * ML_DSA_N),
    BALL_STREAM_SIZE = SQUEEZE_SIZE(136, 62)
};

static ntt_tables ml_dsa_table_memory;

static inline void make_ml_dsa_tables(void) {
    make_ntt_tables(HATS_ML_DSA_RING, &ml_dsa_table_memory);
}

static inline const ntt_tables *ml_dsa_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_ml_dsa_tables);
    return &ml_dsa_table_memory;
}

/* False if the stream runs out. A vector's worth of bytes after it must be readable. */
static inline bool sample_matrix_entry(const uint8_t *stream, uint32_t a[ML_DSA_N]) {
    size_t at = 0;
    for (size_t j = 0; j < ML_DSA_N;) {
        if (at + 3 > MATRIX_STREAM_SIZE) {
            return false;
        }
        const lanes_u32 candidates = lanes_unpack(stream + at, 24) & 0x7fffff;
        if (j + LANES <= ML_DSA_N && at + 3 * LANES <= MATRIX_STREAM_SIZE &&
            !lanes_any((lanes_i32)candidates >= ML_DSA_Q)) {
            memcpy(a + j, &candidates, sizeof candidates);
            j += LANES;
            at += 3 * LANES;
        } else {
            a[j] = candidates[0];
            j += candidates[0] < ML_DSA_Q;
            at += 3;
        }
    }
    return true;
}

static inline void expand_matrix(const uint8_t rho[ML_DSA_RHO_SIZE], hats_ml_dsa_key *key) {
    enum {
        ENTRIES = ML_DSA_K * ML_DSA_L
    };
    uint8_t places[ENTRIES][2];
    hats_message seeds[ENTRIES];
    for (size_t i = 0; i < ENTRIES; i++) {
        places[i][0] = (uint8_t)(i % ML_DSA_L);
        places[i][1] = (uint8_t)(i / ML_DSA_L);
        seeds[i] = (hats_message){{rho, ML_DSA_RHO_SIZE}, {places[i], 2}};
    }
    uint8_t streams[SPONGES * MATRIX_STREAM_SIZE + VECTOR_SIZE] = {0};
    for (size_t i = 0; i < ENTRIES; i++) {
        if (i % SPONGES == 0) {
            sponge_many(HATS_SHAKE128(MATRIX_STREAM_SIZE), seeds + i,
                        ENTRIES - i < SPONGES ? ENTRIES - i : SPONGES, streams);
        }
        uint32_t *entry = key->a[i / ML_DSA_L][i % ML_DSA_L];
        if (!sample_matrix_entry(streams + i % SPONGES * MATRIX_STREAM_SIZE, entry)) {
            hats_ml_dsa_rej_ntt_poly(rho, i / ML_DSA_L, i % ML_DSA_L, entry);
        }
        transpose_squares((lanes_u32 *)entry, ML_DSA_VECTORS);
    }
}

static inline bool ml_dsa_expand_key(hats_bytes encoded, void *key) {
    hats_ml_dsa_key *out = key;
    expand_matrix(encoded.data, out);
    for (size_t row = 0; row < ML_DSA_K; row++) {
        uint8_t packed[ML_DSA_T1_SIZE + VECTOR_SIZE] = {0};
        memcpy(packed, encoded.data + ML_DSA_RHO_SIZE + row * ML_DSA_T1_SIZE, ML_DSA_T1_SIZE);
        lanes_u32 *t1 = (lanes_u32 *)out->t1[row];
        for (size_t i = 0; i < ML_DSA_VECTORS; i++) {
            t1[i] = lanes_unpack(packed + i * LANES * ML_DSA_T1_BITS / 8, ML_DSA_T1_BITS)
                    << ML_DSA_D;
        }
        lanes_ntt(ml_dsa_tables(), t1);
    }
    hats_sponge_each(HATS_SHAKE256(ML_DSA_TR_SIZE), &(hats_message){.head = encoded}, 1, out->tr);
    return true;
}

/* False if the stream runs out. */
static inline bool sample_ball(const uint8_t stream[BALL_STREAM_SIZE], uint32_t c[ML_DSA_N]) {
    uint64_t signs = hats_le64(stream);
    size_t i = ML_DSA_N - ML_DSA_TAU;
    memset(c, 0, ML_DSA_N * sizeof *c);
    for (size_t at = 8; at < BALL_STREAM_SIZE && i < ML_DSA_N; at++) {
        const uint8_t j = stream[at];
        if (j <= i) {
            c[i++] = c[j];
            c[j] = 1 + (uint32_t)(signs & 1) * (ML_DSA_Q - 2);
            signs >>= 1;
        }
    }
    return i == ML_DSA_N;
}

/* False unless the norm is below gamma1 - beta. The last load ends among the signature's hints. */
static inline bool unpack_z(const uint8_t *packed, lanes_u32 z[ML_DSA_L * ML_DSA_VECTORS]) {
    const int32_t limit = ML_DSA_GAMMA1 - ML_DSA_BETA;
    lanes_i32 is_too_large = {0};
    for (size_t i = 0; i < ML_DSA_L * ML_DSA_VECTORS; i++) {
        z[i] = ML_DSA_GAMMA1 - lanes_unpack(packed + i * LANES * ML_DSA_Z_BITS / 8, ML_DSA_Z_BITS);
        is_too_large |= ((lanes_i32)z[i] >= limit) | ((lanes_i32)z[i] <= -limit);
    }
    return !lanes_any(is_too_large);
}

/* HighBits: (r + gamma2 - 1) / (2 gamma2) modulo 16. The divisor is 512 * 1023, and x / 1023 is
 * (x + 1) * 1025 / 2^20 for the x that occur. */
HATS_INLINE lanes_u32 high_bits(lanes_u32 r) {
    return (((r + (ML_DSA_GAMMA2 - 1)) >> 9) + 1) * 1025 >> 20 & 15;
}

static inline void encode_w1(const lanes_u32 w[ML_DSA_VECTORS], const uint8_t *y, size_t row,
                             uint8_t *restrict out) {
    uint32_t w1[ML_DSA_N];
    for (size_t i = 0; i < ML_DSA_VECTORS; i++) {
        const lanes_u32 high = high_bits(w[i]);
        memcpy(w1 + i * LANES, &high, sizeof high);
    }
    for (size_t i = row == 0 ? 0 : y[ML_DSA_OMEGA + row - 1]; i < y[ML_DSA_OMEGA + row]; i++) {
        w1[y[i]] = hats_ml_dsa_use_hint(true, w[y[i] / LANES][y[i] % LANES]);
    }
    for (size_t i = 0; i < ML_DSA_W1_SIZE; i++) {
        out[i] = (uint8_t)(w1[2 * i] | w1[2 * i + 1] << 4);
    }
}

/* The encoded w1 that a signature implies; false if its hints or its z are refused. */
static inline bool recover_w1(const hats_ml_dsa_key *key, const uint8_t *signature,
                              const uint8_t ball_stream[BALL_STREAM_SIZE], uint8_t *w1) {
    const ntt_tables *tables = ml_dsa_tables();
    const uint8_t *hints = signature + ML_DSA_HINT_OFFSET;
    lanes_u32 z[ML_DSA_L * ML_DSA_VECTORS];
    _Alignas(VECTOR_SIZE) uint32_t ball[ML_DSA_N];
    if (!hats_ml_dsa_hints_are_canonical(hints) || !unpack_z(signature + ML_DSA_C_TILDE_SIZE, z)) {
        return false;
    }
    if (!sample_ball(ball_stream, ball)) {
        hats_ml_dsa_sample_in_ball(signature, ball);
    }
    lanes_u32 *c = (lanes_u32 *)ball;
    lanes_ntt(tables, c);
    for (size_t column = 0; column < ML_DSA_L; column++) {
        lanes_ntt(tables, z + column * ML_DSA_VECTORS);
    }
    for (size_t row = 0; row < ML_DSA_K; row++) {
        lanes_u32 w[ML_DSA_VECTORS];
        for (size_t i = 0; i < ML_DSA_VECTORS; i++) {
            wide_sum sum = {0}; /* below (13 * 13 + 5 * 13) q^2 */
            add_product(&sum, -c[i], lanes_load(key->t1[row] + i * LANES));
            for (size_t column = 0; column < ML_DSA_L; column++) {
                add_product(&sum, z[column * ML_DSA_VECTORS + i],
                            lanes_load(key->a[row][column] + i * LANES));
            }
            w[i] = reduce_sum(tables, sum);
        }
        lanes_inverse_ntt(tables, w);
        encode_w1(w, hints, row, w1 + row * ML_DSA_W1_SIZE);
    }
    return true;
}

static inline void hash_messages(const hats_task *tasks, size_t count, uint8_t *mu) {
    uint8_t prefixes[HATS_GROUP_MAX][ML_DSA_TR_SIZE + 2 + HATS_CONTEXT_MAX];
    hats_message messages[HATS_GROUP_MAX] = {0};
    for (size_t i = 0; i < count; i++) {
        const hats_ml_dsa_key *key = tasks[i].key;
        hats_bytes context = tasks[i].check->context;
        memcpy(prefixes[i], key->tr, ML_DSA_TR_SIZE);
        prefixes[i][ML_DSA_TR_SIZE] = 0;
        prefixes[i][ML_DSA_TR_SIZE + 1] = (uint8_t)context.size;
        size_t size = ML_DSA_TR_SIZE + 2;
        size += move_bytes(&context, prefixes[i] + size, HATS_CONTEXT_MAX);
        messages[i] = (hats_message){{prefixes[i], size}, tasks[i].check->message};
    }
    sponge_many(HATS_SHAKE256(ML_DSA_MU_SIZE), messages, count, mu);
}

static inline void ml_dsa_verify(const hats_task *tasks, size_t count) {
    uint8_t mu[HATS_GROUP_MAX * ML_DSA_MU_SIZE];
    hash_messages(tasks, count, mu);

    hats_message messages[HATS_GROUP_MAX] = {0};
    uint8_t ball_streams[HATS_GROUP_MAX * BALL_STREAM_SIZE];
    for (size_t i = 0; i < count; i++) {
        messages[i].head = (hats_bytes){tasks[i].check->signature.data, ML_DSA_C_TILDE_SIZE};
    }
    sponge_many(HATS_SHAKE256(BALL_STREAM_SIZE), messages, count, ball_streams);

    uint8_t w1[HATS_GROUP_MAX][ML_DSA_K * ML_DSA_W1_SIZE];
    hats_signature_check *remaining[HATS_GROUP_MAX];
    size_t remaining_count = 0;
    for (size_t i = 0; i < count; i++) {
        tasks[i].check->holds = false;
        if (recover_w1(tasks[i].key, tasks[i].check->signature.data,
                       ball_streams + i * BALL_STREAM_SIZE, w1[i])) {
            messages[remaining_count] =
                (hats_message){{mu + i * ML_DSA_MU_SIZE, ML_DSA_MU_SIZE}, {w1[i], sizeof w1[i]}};
            remaining[remaining_count++] = tasks[i].check;
        }
    }

    uint8_t c_tildes[HATS_GROUP_MAX * ML_DSA_C_TILDE_SIZE];
    sponge_many(HATS_SHAKE256(ML_DSA_C_TILDE_SIZE), messages, remaining_count, c_tildes);
    for (size_t i = 0; i < remaining_count; i++) {
        remaining[i]->holds = memcmp(c_tildes + i * ML_DSA_C_TILDE_SIZE,
                                     remaining[i]->signature.data, ML_DSA_C_TILDE_SIZE) == 0;
    }
}

#endif
