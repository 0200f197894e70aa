/* The transforms of crypto/ring.h with a polynomial spread over the lanes.
 *
 * Butterflies always pair whole vectors: once their span would fall within a vector, each square of
 * LANES vectors is transposed. It stays so in the NTT domain. Values are signed and only partly
 * reduced; each function states its bounds, which hold for q < 2^23. */
#ifndef HATS_CRYPTO_LANES_NTT_H
#define HATS_CRYPTO_LANES_NTT_H

#include "crypto/lanes/types.h"
#include "crypto/ring.h"

enum {
    MAX_N = 512
};

/* A constant factor, ready for Shoup's multiplication. */
typedef struct {
    lanes_u32 value;    /* nearest to zero */
    lanes_u32 quotient; /* value * 2^32 / q */
} factor;

/* The factors of one direction: the first n / LANES for the layers between squares, and the next
 * LANES for each square. Within each run, butterflies are numbered from 1 as in crypto/ring.h. */
typedef struct {
    factor of[2 * MAX_N / LANES];
} twiddles;

typedef struct {
    size_t vectors; /* in a polynomial */
    uint32_t q;
    uint32_t q_inverse; /* modulo 2^32 */
    factor one;
    factor scale; /* 2^32 / n */
    twiddles forward;
    twiddles inverse;
} ntt_tables;

static inline void set_factor(hats_ring ring, factor *f, size_t lane, uint32_t value) {
    const int32_t centred = ring_centred(ring, value);
    f->value[lane] = (uint32_t)centred;
    f->quotient[lane] = (uint32_t)(centred * ((int64_t)1 << 32) / ring.q);
}

/* Fills the run of `count` factors at `first`, for a lane whose values lie under zetas[top]. */
static inline void set_twiddles(hats_ring ring, const uint32_t *zetas, ntt_tables *t, size_t first,
                                size_t count, size_t lane, size_t top) {
    const size_t top_layer = top == 1 ? 1 : t->vectors;
    for (size_t groups = 1; groups < count; groups *= 2) {
        for (size_t group = 0; group < groups; group++) {
            const size_t m = top * groups + group;
            const size_t mirrored = 3 * top_layer * groups - 1 - m;
            set_factor(ring, &t->forward.of[first + groups + group], lane, zetas[m]);
            set_factor(ring, &t->inverse.of[first + groups + group], lane, zetas[mirrored]);
        }
    }
}

static inline void make_ntt_tables(hats_ring ring, ntt_tables *t) {
    uint32_t zetas[MAX_N];
    ring_make_zetas(ring, zetas);
    t->vectors = ring.n / LANES;
    t->q = ring.q;
    t->q_inverse = 1;
    for (size_t bits = 1; bits < 32; bits *= 2) { /* Newton's method */
        t->q_inverse *= 2 - ring.q * t->q_inverse;
    }
    const uint32_t scale = (uint32_t)(((uint64_t)ring_inverse_of_n(ring) << 32) % ring.q);
    for (size_t lane = 0; lane < LANES; lane++) {
        set_factor(ring, &t->one, lane, 1);
        set_factor(ring, &t->scale, lane, scale);
        set_twiddles(ring, zetas, t, 0, t->vectors, lane, 1);
        for (size_t square = t->vectors; square < 2 * t->vectors; square += LANES) {
            set_twiddles(ring, zetas, t, square, LANES, lane, square + lane);
        }
    }
}

/* A 64-bit sum of products for each lane. */
typedef struct {
    lanes_u64 low_lanes;
    lanes_u64 high_lanes;
} wide_sum;

HATS_INLINE void add_product(wide_sum *sum, lanes_u32 a, lanes_u32 b) {
    sum->low_lanes += lanes_multiply_low_halves((lanes_u64)a, (lanes_u64)b);
    sum->high_lanes += lanes_multiply_low_halves((lanes_u64)a >> 32, (lanes_u64)b >> 32);
}

HATS_INLINE lanes_u32 top_halves(wide_sum sum) {
    return (lanes_u32)(sum.low_lanes >> 32 | (sum.high_lanes & 0xffffffff00000000));
}

/* Montgomery's reduction: sum / 2^32 modulo q. Below q in size if the sum is below 256 q^2. */
HATS_INLINE lanes_u32 reduce_sum(const ntt_tables *t, wide_sum sum) {
    const lanes_u64 q = (lanes_u64)lanes_all(t->q);
    const lanes_u64 q_inverse = (lanes_u64)lanes_all(t->q_inverse);
    sum.low_lanes -=
        lanes_multiply_low_halves(lanes_multiply_low_halves(sum.low_lanes, q_inverse), q);
    sum.high_lanes -=
        lanes_multiply_low_halves(lanes_multiply_low_halves(sum.high_lanes, q_inverse), q);
    return top_halves(sum);
}

/* Between -q / 2 and 3 q / 2, for any x. */
HATS_INLINE lanes_u32 multiply(uint32_t q, lanes_u32 x, const factor *f) {
    wide_sum estimate = {0};
    add_product(&estimate, x, f->quotient);
    return x * f->value - top_halves(estimate) * q;
}

/* In 0..q-1, for any x. */
HATS_INLINE lanes_u32 multiply_exactly(uint32_t q, lanes_u32 x, const factor *f) {
    lanes_u32 product = multiply(q, x, f);
    product += (lanes_u32)((lanes_i32)product >> 31) & q;
    return product - ((lanes_u32)((lanes_i32)product >= (int32_t)q) & q);
}

static inline void transpose_squares(lanes_u32 *w, size_t vectors) {
    for (size_t square = 0; square < vectors; square += LANES) {
        lanes_transpose(w + square);
    }
}

static inline void forward_layers(uint32_t q, const factor *zeta, lanes_u32 *w, size_t count) {
    for (size_t len = count / 2; len >= 1; len /= 2) {
        for (size_t start = 0; start < count; start += 2 * len) {
            const factor f = *++zeta;
            for (size_t j = start; j < start + len; j++) {
                const lanes_u32 t = multiply(q, w[j + len], &f);
                w[j + len] = w[j] - t;
                w[j] += t;
            }
        }
    }
}

static inline void inverse_layers(uint32_t q, const factor *zetas, lanes_u32 *w, size_t count) {
    for (size_t len = 1, groups = count / 2; groups >= 1; len *= 2, groups /= 2) {
        for (size_t group = 0; group < groups; group++) {
            const factor f = zetas[groups + group];
            for (size_t j = 2 * len * group; j < 2 * len * group + len; j++) {
                const lanes_u32 difference = w[j + len] - w[j];
                w[j] += w[j + len];
                w[j + len] = multiply(q, difference, &f);
            }
        }
    }
}

/* Values below q in size come out below (1 + 1.5 log2 n) q: 13 q for n = 256. */
static inline void lanes_ntt(const ntt_tables *t, lanes_u32 *w) {
    forward_layers(t->q, t->forward.of, w, t->vectors);
    transpose_squares(w, t->vectors);
    for (size_t square = 0; square < t->vectors; square += LANES) {
        forward_layers(t->q, t->forward.of + t->vectors + square, w + square, LANES);
    }
}

/* For results of reduce_sum, whose division by 2^32 it undoes. Values below q in size grow to n q,
 * which fits 31 bits in both rings, and come out in 0..q-1. */
static inline void lanes_inverse_ntt(const ntt_tables *t, lanes_u32 *w) {
    const uint32_t q = t->q;
    const factor scale = t->scale;
    for (size_t square = 0; square < t->vectors; square += LANES) {
        inverse_layers(q, t->inverse.of + t->vectors + square, w + square, LANES);
    }
    transpose_squares(w, t->vectors);
    inverse_layers(q, t->inverse.of, w, t->vectors);
    for (size_t i = 0; i < t->vectors; i++) {
        w[i] = multiply_exactly(q, w[i], &scale);
    }
}

#endif
