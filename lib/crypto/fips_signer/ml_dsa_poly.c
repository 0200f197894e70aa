#include "crypto/fips_signer/ml_dsa_poly.h"

#include "crypto/ring.h"

#include <pthread.h>

#define RING HATS_ML_DSA_RING

enum {
    RADIX = ((uint64_t)1 << 32) % ML_DSA_Q, /* Montgomery's */
    Q_INVERSE = 58728449,
    ALPHA = 2 * ML_DSA_GAMMA2,
    /* Rounding 2^44 / alpha up adds under 2^-20 to the quotient of a number below 2^24, which is
     * less than 1 / alpha. */
    RECIPROCAL_BITS = 44,
    ALPHA_RECIPROCAL = ((uint64_t)1 << RECIPROCAL_BITS) / ALPHA + 1
};

_Static_assert((uint32_t)((uint64_t)Q_INVERSE *ML_DSA_Q) == 1, "the inverse modulo 2^32");
_Static_assert((int64_t)ML_DSA_N *ML_DSA_Q <= INT32_MAX, "the inverse NTT never reduces a sum");

static uint32_t zeta_table[ML_DSA_N]; /* times the radix */

static void make_zetas(void) {
    ring_make_zetas(RING, zeta_table);
    for (size_t i = 0; i < ML_DSA_N; i++) {
        zeta_table[i] = ring_multiply(RING, zeta_table[i], RADIX);
    }
}

static const uint32_t *zetas(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_zetas);
    return zeta_table;
}

/* Algorithm 49: x / 2^32 modulo q, of magnitude below q if that of x is below 2^31 q. */
static int32_t reduce(int64_t x) {
    const int32_t multiple = (int32_t)((uint32_t)x * Q_INVERSE);
    return (int32_t)((x - (int64_t)multiple * ML_DSA_Q) >> 32);
}

int32_t hats_ml_dsa_decompose(int32_t r, int32_t *r0) {
    const int32_t lifted = hats_ml_dsa_lift(r);
    const int32_t r1 =
        (int32_t)((int64_t)(lifted + ML_DSA_GAMMA2 - 1) * ALPHA_RECIPROCAL >> RECIPROCAL_BITS);
    /* An r1 of 16 stands for q - 1, which is taken as 0 - 1. */
    *r0 = lifted - r1 * ALPHA - (r1 >> 4);
    return r1 & 15;
}

void hats_ml_dsa_poly_ntt(hats_ml_dsa_poly *p) {
    const uint32_t *zeta = zetas();
    for (size_t len = ML_DSA_N / 2; len >= 1; len /= 2) {
        for (size_t start = 0; start < ML_DSA_N; start += 2 * len) {
            const int64_t factor = *++zeta;
            for (size_t j = start; j < start + len; j++) {
                const int32_t t = reduce(factor * p->at[j + len]);
                p->at[j + len] = p->at[j] - t;
                p->at[j] += t;
            }
        }
    }
}

/* Algorithm 42 without its last scaling, for magnitudes below q. */
static void inverse_ntt(hats_ml_dsa_poly *p) {
    const uint32_t *zeta = zetas() + ML_DSA_N;
    for (size_t len = 1; len < ML_DSA_N; len *= 2) {
        for (size_t start = 0; start < ML_DSA_N; start += 2 * len) {
            const int64_t factor = *--zeta;
            for (size_t j = start; j < start + len; j++) {
                const int32_t t = p->at[j];
                p->at[j] = t + p->at[j + len];
                p->at[j + len] = reduce(factor * (p->at[j + len] - t));
            }
        }
    }
}

void hats_ml_dsa_poly_dot(const hats_ml_dsa_poly *a, const hats_ml_dsa_poly *b, size_t count,
                          hats_ml_dsa_poly *out) {
    for (size_t j = 0; j < ML_DSA_N; j++) {
        int64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            sum += (int64_t)a[i].at[j] * b[i].at[j];
        }
        out->at[j] = reduce(sum);
    }
    inverse_ntt(out);
    /* One radix makes up for the reduction above, and one for that below. */
    const int64_t scale =
        ring_multiply(RING, ring_inverse_of_n(RING), ring_multiply(RING, RADIX, RADIX));
    for (size_t j = 0; j < ML_DSA_N; j++) {
        const int32_t x = hats_ml_dsa_lift(reduce(scale * out->at[j]));
        out->at[j] = x - (hats_negative_mask(ML_DSA_Q / 2 - x) & ML_DSA_Q);
    }
}

void hats_ml_dsa_poly_pack(const hats_ml_dsa_poly *p, uint32_t bits, uint8_t *out) {
    uint32_t pending = 0;
    uint32_t pending_bits = 0;
    for (size_t i = 0; i < ML_DSA_N; i++) {
        pending |= ((uint32_t)p->at[i] & ((1U << bits) - 1)) << pending_bits;
        for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8) {
            *out++ = (uint8_t)pending;
            pending >>= 8;
        }
    }
}
