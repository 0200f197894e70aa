/* The number-theoretic transform of Z_q[x] / (x^n + 1), as in FIPS 204, algorithms 41 and 42.
 * ML-DSA and Falcon differ only in the constants. Values are in 0..q-1 throughout. */
#ifndef HATS_CRYPTO_RING_H
#define HATS_CRYPTO_RING_H

#include "crypto/unroll.h"

#include <stddef.h>
#include <stdint.h>

/* Passed by value to inlined functions, so that every division is by a constant. */
typedef struct {
    size_t n;
    uint32_t q;
    uint32_t root; /* of order 2n */
} hats_ring;

#define HATS_ML_DSA_RING ((hats_ring){256, 8380417, 1753})
#define HATS_FALCON_RING ((hats_ring){512, 12289, 49})

HATS_INLINE uint32_t ring_add(hats_ring ring, uint32_t a, uint32_t b) {
    return a + b >= ring.q ? a + b - ring.q : a + b;
}

HATS_INLINE uint32_t ring_subtract(hats_ring ring, uint32_t a, uint32_t b) {
    return ring_add(ring, a, ring.q - b);
}

HATS_INLINE uint32_t ring_multiply(hats_ring ring, uint32_t a, uint32_t b) {
    return ring.q <= UINT16_MAX ? a * b % ring.q : (uint32_t)((uint64_t)a * b % ring.q);
}

/* For -q <= value < q. */
HATS_INLINE uint32_t ring_from_signed(hats_ring ring, int32_t value) {
    return (uint32_t)(value < 0 ? value + (int32_t)ring.q : value);
}

/* The representative nearest to zero. */
HATS_INLINE int32_t ring_centred(hats_ring ring, uint32_t value) {
    return value > ring.q / 2 ? (int32_t)value - (int32_t)ring.q : (int32_t)value;
}

/* 1 / n, given that n divides q - 1. */
HATS_INLINE uint32_t ring_inverse_of_n(hats_ring ring) {
    return ring.q - (ring.q - 1) / (uint32_t)ring.n;
}

/* zetas[m] is the root to the power of m with its bits reversed. */
HATS_INLINE void ring_make_zetas(hats_ring ring, uint32_t *zetas) {
    uint32_t power = ring.root;
    zetas[0] = 1;
    for (size_t bit = ring.n / 2; bit > 0; bit /= 2) {
        for (size_t m = 0; m < ring.n; m += 2 * bit) {
            zetas[m + bit] = ring_multiply(ring, zetas[m], power);
        }
        power = ring_multiply(ring, power, power);
    }
}

HATS_INLINE void ring_ntt(hats_ring ring, const uint32_t *zetas, uint32_t *w) {
    size_t m = 0;
    for (size_t len = ring.n / 2; len >= 1; len /= 2) {
        for (size_t start = 0; start < ring.n; start += 2 * len) {
            const uint32_t zeta = zetas[++m];
            for (size_t j = start; j < start + len; j++) {
                const uint32_t t = ring_multiply(ring, zeta, w[j + len]);
                w[j + len] = ring_subtract(ring, w[j], t);
                w[j] = ring_add(ring, w[j], t);
            }
        }
    }
}

HATS_INLINE void ring_inverse_ntt(hats_ring ring, const uint32_t *zetas, uint32_t *w) {
    size_t m = ring.n;
    for (size_t len = 1; len < ring.n; len *= 2) {
        for (size_t start = 0; start < ring.n; start += 2 * len) {
            const uint32_t zeta = zetas[--m];
            for (size_t j = start; j < start + len; j++) {
                const uint32_t t = w[j];
                w[j] = ring_add(ring, t, w[j + len]);
                w[j + len] = ring_multiply(ring, zeta, ring_subtract(ring, w[j + len], t));
            }
        }
    }
    for (size_t j = 0; j < ring.n; j++) {
        w[j] = ring_multiply(ring, ring_inverse_of_n(ring), w[j]);
    }
}

#endif
