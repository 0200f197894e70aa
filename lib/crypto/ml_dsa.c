#include "crypto/ml_dsa.h"

#include "crypto/ring.h"

#include <pthread.h>
#include <stdlib.h>

#define RING HATS_ML_DSA_RING

_Static_assert(ML_DSA_RHO_SIZE + ML_DSA_K * ML_DSA_T1_SIZE == HATS_ML_DSA_KEY_SIZE, "table 2");
_Static_assert(ML_DSA_HINT_OFFSET + ML_DSA_OMEGA + ML_DSA_K == HATS_ML_DSA_SIGNATURE_SIZE,
               "table 2");

static uint32_t zeta_table[ML_DSA_N];

static void make_zetas(void) {
    ring_make_zetas(RING, zeta_table);
}

static const uint32_t *zetas(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_zetas);
    return zeta_table;
}

static void ntt(uint32_t w[ML_DSA_N]) {
    ring_ntt(RING, zetas(), w);
}

void hats_ml_dsa_simple_bit_unpack(const uint8_t *in, uint32_t bits, uint32_t w[ML_DSA_N]) {
    uint32_t pending = 0;
    uint32_t pending_bits = 0;
    for (size_t i = 0; i < ML_DSA_N; i++) {
        for (; pending_bits < bits; pending_bits += 8) {
            pending |= (uint32_t)*in++ << pending_bits;
        }
        w[i] = pending & ((1U << bits) - 1);
        pending >>= bits;
        pending_bits -= bits;
    }
}

void hats_ml_dsa_rej_ntt_poly(const uint8_t rho[ML_DSA_RHO_SIZE], size_t row, size_t column,
                              uint32_t a[ML_DSA_N]) {
    const uint8_t place[2] = {(uint8_t)column, (uint8_t)row};
    hats_keccak g;
    hats_shake128_init(&g);
    hats_keccak_absorb(&g, rho, ML_DSA_RHO_SIZE);
    hats_keccak_absorb(&g, place, sizeof place);
    for (size_t j = 0; j < ML_DSA_N;) {
        uint8_t s[168];
        hats_keccak_squeeze(&g, s, sizeof s);
        for (size_t at = 0; at < sizeof s && j < ML_DSA_N; at += 3) {
            const uint32_t candidate = (uint32_t)hats_load_le(s + at, 3) & 0x7fffff;
            if (candidate < ML_DSA_Q) {
                a[j++] = candidate;
            }
        }
    }
}

void hats_ml_dsa_sample_in_ball(const uint8_t c_tilde[ML_DSA_C_TILDE_SIZE], uint32_t c[ML_DSA_N]) {
    hats_keccak h;
    uint8_t s[8];
    hats_shake256_init(&h);
    hats_keccak_absorb(&h, c_tilde, ML_DSA_C_TILDE_SIZE);
    hats_keccak_squeeze(&h, s, sizeof s);
    uint64_t signs = hats_load_le(s, sizeof s);
    memset(c, 0, ML_DSA_N * sizeof *c);
    for (size_t i = ML_DSA_N - ML_DSA_TAU; i < ML_DSA_N; i++, signs >>= 1) {
        uint8_t j;
        do {
            hats_keccak_squeeze(&h, &j, 1);
        } while (j > i);
        c[i] = c[j];
        c[j] = (signs & 1) != 0 ? ML_DSA_Q - 1 : 1;
    }
}

bool hats_ml_dsa_hints_are_canonical(const uint8_t y[ML_DSA_OMEGA + ML_DSA_K]) {
    size_t index = 0;
    for (size_t i = 0; i < ML_DSA_K; i++) {
        const size_t end = y[ML_DSA_OMEGA + i];
        if (end < index || end > ML_DSA_OMEGA) {
            return false;
        }
        for (const size_t first = index; index < end; index++) {
            if (index > first && y[index - 1] >= y[index]) {
                return false;
            }
        }
    }
    for (; index < ML_DSA_OMEGA; index++) {
        if (y[index] != 0) {
            return false;
        }
    }
    return true;
}

/* Algorithm 36. */
static void decompose(uint32_t r, uint32_t *r1, int32_t *r0) {
    *r0 = (int32_t)(r % (2 * ML_DSA_GAMMA2));
    if (*r0 > ML_DSA_GAMMA2) {
        *r0 -= 2 * ML_DSA_GAMMA2;
    }
    if ((int32_t)r - *r0 == ML_DSA_Q - 1) {
        *r1 = 0;
        *r0 -= 1;
    } else {
        *r1 = (uint32_t)((int32_t)r - *r0) / (2 * ML_DSA_GAMMA2);
    }
}

uint32_t hats_ml_dsa_use_hint(bool hint, uint32_t r) {
    const uint32_t m = (ML_DSA_Q - 1) / (2 * ML_DSA_GAMMA2);
    uint32_t r1;
    int32_t r0;
    decompose(r, &r1, &r0);
    if (!hint) {
        return r1;
    }
    return (r0 > 0 ? r1 + 1 : r1 + m - 1) % m;
}

/* The steps of algorithm 8 that depend on the key alone: 1, 5, 6 and a part of 9. */
bool hats_ml_dsa_expand_key(hats_bytes encoded, void *key) {
    hats_ml_dsa_key *out = key;
    for (size_t i = 0; i < ML_DSA_K; i++) {
        for (size_t j = 0; j < ML_DSA_L; j++) {
            hats_ml_dsa_rej_ntt_poly(encoded.data, i, j, out->a[i][j]);
        }
        hats_ml_dsa_simple_bit_unpack(encoded.data + ML_DSA_RHO_SIZE + i * ML_DSA_T1_SIZE,
                                      ML_DSA_T1_BITS, out->t1[i]);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            out->t1[i][j] <<= ML_DSA_D;
        }
        ntt(out->t1[i]);
    }
    hats_keccak h;
    hats_shake256_init(&h);
    hats_keccak_absorb(&h, encoded.data, encoded.size);
    hats_keccak_squeeze(&h, out->tr, sizeof out->tr);
    return true;
}

/* A signature's z and c, in the NTT domain. */
typedef struct {
    uint32_t z[ML_DSA_L][ML_DSA_N];
    uint32_t c[ML_DSA_N];
} response;

/* False unless the norm of z is below gamma1 - beta. */
static bool decode_response(const uint8_t *signature, response *out) {
    for (size_t i = 0; i < ML_DSA_L; i++) {
        uint32_t *z = out->z[i];
        hats_ml_dsa_simple_bit_unpack(signature + ML_DSA_C_TILDE_SIZE + i * ML_DSA_Z_SIZE,
                                      ML_DSA_Z_BITS, z);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            const int32_t value = ML_DSA_GAMMA1 - (int32_t)z[j];
            if (abs(value) >= ML_DSA_GAMMA1 - ML_DSA_BETA) {
                return false;
            }
            z[j] = ring_from_signed(RING, value);
        }
        ntt(z);
    }
    hats_ml_dsa_sample_in_ball(signature, out->c);
    ntt(out->c);
    return true;
}

void hats_ml_dsa_hash_message(const uint8_t tr[ML_DSA_TR_SIZE], hats_bytes context,
                              hats_bytes message, uint8_t mu[ML_DSA_MU_SIZE]) {
    const uint8_t domain[2] = {0, (uint8_t)context.size};
    hats_keccak h;
    hats_shake256_init(&h);
    hats_keccak_absorb(&h, tr, ML_DSA_TR_SIZE);
    hats_keccak_absorb(&h, domain, sizeof domain);
    hats_keccak_absorb(&h, context.data, context.size);
    hats_keccak_absorb(&h, message.data, message.size);
    hats_keccak_squeeze(&h, mu, ML_DSA_MU_SIZE);
}

/* Step 9: one row of A z - c t1 2^d. */
static void approximate_w(const hats_ml_dsa_key *key, const response *r, size_t row,
                          uint32_t w[ML_DSA_N]) {
    for (size_t j = 0; j < ML_DSA_N; j++) {
        uint64_t sum = (uint64_t)(ML_DSA_Q - r->c[j]) * key->t1[row][j];
        for (size_t column = 0; column < ML_DSA_L; column++) {
            sum += (uint64_t)key->a[row][column][j] * r->z[column][j];
        }
        w[j] = (uint32_t)(sum % ML_DSA_Q);
    }
    ring_inverse_ntt(RING, zetas(), w);
}

/* Step 10 and algorithm 28, for one row. */
static void encode_w1(const uint32_t w[ML_DSA_N], const uint8_t *y, size_t row,
                      uint8_t out[ML_DSA_W1_SIZE]) {
    bool h[ML_DSA_N] = {false};
    for (size_t i = row == 0 ? 0 : y[ML_DSA_OMEGA + row - 1]; i < y[ML_DSA_OMEGA + row]; i++) {
        h[y[i]] = true;
    }
    for (size_t j = 0; j < ML_DSA_N; j += 2) {
        out[j / 2] = (uint8_t)(hats_ml_dsa_use_hint(h[j], w[j]) |
                               hats_ml_dsa_use_hint(h[j + 1], w[j + 1]) << 4);
    }
}

/* Algorithm 8. */
static bool verify(const hats_ml_dsa_key *key, const hats_signature_check *check) {
    const uint8_t *signature = check->signature.data;
    const uint8_t *hints = signature + ML_DSA_HINT_OFFSET;
    response r;
    if (!hats_ml_dsa_hints_are_canonical(hints) || !decode_response(signature, &r)) {
        return false;
    }
    uint8_t mu[ML_DSA_MU_SIZE];
    hats_ml_dsa_hash_message(key->tr, check->context, check->message, mu);

    hats_keccak h;
    hats_shake256_init(&h);
    hats_keccak_absorb(&h, mu, sizeof mu);
    for (size_t row = 0; row < ML_DSA_K; row++) {
        uint32_t w[ML_DSA_N];
        uint8_t w1[ML_DSA_W1_SIZE];
        approximate_w(key, &r, row, w);
        encode_w1(w, hints, row, w1);
        hats_keccak_absorb(&h, w1, sizeof w1);
    }
    uint8_t c_tilde[ML_DSA_C_TILDE_SIZE];
    hats_keccak_squeeze(&h, c_tilde, sizeof c_tilde);
    return memcmp(c_tilde, signature, sizeof c_tilde) == 0;
}

void hats_ml_dsa_verify(const hats_task *tasks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tasks[i].check->holds = verify(tasks[i].key, tasks[i].check);
    }
}
