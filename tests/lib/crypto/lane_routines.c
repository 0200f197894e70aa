#include LANES_HEADER

#include "lane_routines.h"
#include "crypto/lanes/falcon.h"
#include "crypto/lanes/ml_dsa.h"
#include "harness.h"

enum {
    PATTERNS = 40
};

/* Zeros, each limit, limits in every rhythm that a layer of butterflies can amplify, and noise. */
static int32_t pattern_value(hats_rng *rng, size_t pattern, size_t i, int32_t limit) {
    if (pattern < 3) {
        return ((int32_t)pattern - 1) * limit;
    }
    if (pattern < 12) {
        return (i >> (pattern - 3) & 1) != 0 ? limit : -limit;
    }
    if (pattern < 24) {
        return hats_rng_below(rng, 2) != 0 ? limit : -limit;
    }
    return (int32_t)hats_rng_below(rng, 2 * (size_t)limit + 1) - limit;
}

static uint32_t canonical(hats_ring ring, int64_t value) {
    return (uint32_t)((value % ring.q + ring.q) % ring.q);
}

static void check_transforms(hats_ring ring, const ntt_tables *tables) {
    hats_rng rng = {1};
    uint32_t zetas[MAX_N];
    ring_make_zetas(ring, zetas);
    for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
        lanes_u32 forward[MAX_N / LANES] = {0};
        lanes_u32 inverse[MAX_N / LANES] = {0};
        uint32_t forward_twin[MAX_N] = {0};
        uint32_t inverse_twin[MAX_N] = {0};
        for (size_t i = 0; i < ring.n; i++) {
            const int32_t value = pattern_value(&rng, pattern, i, (int32_t)ring.q - 1);
            forward[i / LANES][i % LANES] = inverse[i / LANES][i % LANES] = (uint32_t)value;
            forward_twin[i] = canonical(ring, value);
            inverse_twin[i] = canonical(ring, value * ((int64_t)1 << 32));
        }
        lanes_ntt(tables, forward);
        transpose_squares(forward, tables->vectors);
        ring_ntt(ring, zetas, forward_twin);
        transpose_squares(inverse, tables->vectors);
        lanes_inverse_ntt(tables, inverse);
        ring_inverse_ntt(ring, zetas, inverse_twin);
        size_t wrong = 0;
        for (size_t i = 0; i < ring.n; i++) {
            wrong += canonical(ring, (int32_t)forward[i / LANES][i % LANES]) != forward_twin[i];
            wrong += inverse[i / LANES][i % LANES] != inverse_twin[i];
        }
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

/* Up to the largest sum that ML-DSA can make. */
static void check_reduction(hats_ring ring, const ntt_tables *tables) {
    hats_rng rng = {2};
    const int32_t q = (int32_t)ring.q;
    for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
        lanes_u32 a = {0};
        for (size_t i = 0; i < LANES; i++) {
            a[i] = (uint32_t)pattern_value(&rng, pattern, i, 13 * q);
        }
        wide_sum sum = {0};
        add_product(&sum, a, lanes_all(13 * ring.q - 1));
        add_product(&sum, a, lanes_all(5 * ring.q - 1));
        const lanes_i32 reduced = (lanes_i32)reduce_sum(tables, sum);
        for (size_t i = 0; i < LANES; i++) {
            CU_ASSERT(reduced[i] > -q && reduced[i] < q);
            CU_ASSERT_EQUAL(canonical(ring, reduced[i] * ((int64_t)1 << 32)),
                            canonical(ring, (int64_t)(int32_t)a[i] * (18 * q - 2)));
        }
    }
}

/* Each bit of the input must reach its own place and no other. */
static void check_unpacking(uint32_t bits) {
    size_t wrong = 0;
    for (size_t bit = 0; bit < 8 * VECTOR_SIZE; bit++) {
        uint8_t packed[VECTOR_SIZE] = {0};
        packed[bit / 8] = (uint8_t)(1U << bit % 8);
        const lanes_u32 fields = lanes_unpack(packed, bits);
        for (size_t i = 0; i < LANES; i++) {
            wrong += fields[i] != (bit / bits == i ? 1U << bit % bits : 0);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static void check_high_bits_of_every_value(void) {
    size_t wrong = 0;
    for (uint32_t first = 0; first < ML_DSA_Q; first += LANES) {
        uint32_t r[LANES];
        for (uint32_t i = 0; i < LANES; i++) {
            r[i] = (first + i) % ML_DSA_Q;
        }
        const lanes_u32 high = high_bits(lanes_load(r));
        for (size_t i = 0; i < LANES; i++) {
            wrong += high[i] != hats_ml_dsa_use_hint(false, r[i]);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

/* q - 1 is kept and q is skipped, wherever they stand; the top bit of a candidate is ignored. */
static void check_matrix_sampling(void) {
    for (size_t place = 0; place < ML_DSA_N; place++) {
        uint8_t stream[MATRIX_STREAM_SIZE + VECTOR_SIZE] = {0};
        uint32_t a[ML_DSA_N];
        for (size_t i = 0; i < MATRIX_STREAM_SIZE / 3; i++) {
            hats_store_le(stream + 3 * i, 0x800000 + i, 3);
        }
        hats_store_le(stream + 3 * place, ML_DSA_Q - 1, 3);
        CU_ASSERT(sample_matrix_entry(stream, a) && a[place] == ML_DSA_Q - 1);
        hats_store_le(stream + 3 * place, ML_DSA_Q, 3);
        const bool has_spare = MATRIX_STREAM_SIZE > 3 * ML_DSA_N;
        CU_ASSERT_EQUAL(sample_matrix_entry(stream, a), has_spare);
        CU_ASSERT(!has_spare || (a[place] == place + 1 && a[ML_DSA_N - 1] == ML_DSA_N));
    }
}

static void check_point_sampling(void) {
    const uint8_t stream[POINT_STREAM_SIZE] = {61445 >> 8, 61445 & 0xff, 61444 >> 8, 61444 & 0xff};
    uint16_t c[POINT_STREAM_SIZE / 2];
    CU_ASSERT(sample_point(stream, c) && c[0] == 61444 && c[1] == 0);
}

static void check_samplers_run_out(void) {
    uint8_t ones[POINT_STREAM_SIZE + VECTOR_SIZE];
    uint32_t wide[ML_DSA_N];
    uint16_t narrow[POINT_STREAM_SIZE / 2];
    memset(ones, 0xff, sizeof ones);
    CU_ASSERT_FALSE(sample_matrix_entry(ones, wide));
    CU_ASSERT_FALSE(sample_ball(ones, wide));
    CU_ASSERT_FALSE(sample_point(ones, narrow));
}

/* With h = 0, s1 is c. The largest norm passes 2^32 several times over. */
static void check_largest_falcon_norm(void) {
    static const hats_falcon_expanded_key zero;
    for (uint16_t middle = 6144; middle <= 6145; middle++) {
        uint16_t c[HATS_FALCON_N];
        int16_t s2[HATS_FALCON_N];
        for (size_t i = 0; i < HATS_FALCON_N; i++) {
            c[i] = (uint16_t)(middle + i % 5 * HATS_FALCON_Q);
            s2[i] = i % 2 == 0 ? 2047 : -2047;
        }
        CU_ASSERT_EQUAL(squared_norm(&zero, c, s2),
                        (uint64_t)HATS_FALCON_N * (6144 * 6144 + 2047 * 2047));
    }
}

void CHECK_LANES(void) {
    check_transforms(HATS_ML_DSA_RING, ml_dsa_tables());
    check_transforms(HATS_FALCON_RING, falcon_tables());
    check_reduction(HATS_ML_DSA_RING, ml_dsa_tables());
    check_reduction(HATS_FALCON_RING, falcon_tables());
    check_unpacking(ML_DSA_T1_BITS);
    check_unpacking(ML_DSA_Z_BITS);
    check_unpacking(24);
    check_high_bits_of_every_value();
    check_matrix_sampling();
    check_point_sampling();
    check_samplers_run_out();
    check_largest_falcon_norm();
}
