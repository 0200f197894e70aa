/* The constant-time polynomials against the verifier's plain ones, where signing seldom goes. */
#include "crypto/fips_signer/ml_dsa_poly.h"
#include "crypto/ring.h"
#include "harness.h"

#define RING HATS_ML_DSA_RING

static void test_every_value_decomposes(void) {
    size_t wrong = 0;
    for (int32_t r = 1 - ML_DSA_Q; r < ML_DSA_Q; r++) {
        const uint32_t lifted = ring_from_signed(RING, r);
        int32_t r0;
        const int32_t r1 = hats_ml_dsa_decompose(r, &r0);
        wrong += (uint32_t)r1 != hats_ml_dsa_use_hint(false, lifted);
        wrong += ring_from_signed(RING, r1 * 2 * ML_DSA_GAMMA2 + r0) != lifted;
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static int32_t draw(hats_rng *rng, size_t kind) {
    const int32_t most = ML_DSA_Q - 1;
    const int32_t choices[] = {0, most, -most, hats_rng_below(rng, 2) == 0 ? most : -most,
                               (int32_t)hats_rng_below(rng, 2 * (size_t)most + 1) - most};
    return choices[kind % HATS_COUNT(choices)];
}

static void test_products_at_the_limits(void) {
    uint32_t zetas[ML_DSA_N];
    ring_make_zetas(RING, zetas);
    hats_rng rng = {3};
    for (size_t round = 0; round < 100; round++) {
        hats_ml_dsa_poly a[ML_DSA_L];
        hats_ml_dsa_poly b[ML_DSA_L];
        uint32_t expected[ML_DSA_N] = {0};
        for (size_t i = 0; i < ML_DSA_L; i++) {
            uint32_t plain[ML_DSA_N];
            for (size_t j = 0; j < ML_DSA_N; j++) {
                a[i].at[j] = draw(&rng, round / 5);
                b[i].at[j] = draw(&rng, round);
                plain[j] = ring_from_signed(RING, b[i].at[j]);
            }
            hats_ml_dsa_poly_ntt(&b[i]);
            ring_ntt(RING, zetas, plain);
            for (size_t j = 0; j < ML_DSA_N; j++) {
                const uint32_t factor = ring_from_signed(RING, a[i].at[j]);
                expected[j] = ring_add(RING, expected[j], ring_multiply(RING, factor, plain[j]));
            }
        }
        hats_ml_dsa_poly sum;
        hats_ml_dsa_poly_dot(a, b, ML_DSA_L, &sum);
        ring_inverse_ntt(RING, zetas, expected);
        for (size_t j = 0; j < ML_DSA_N; j++) {
            REQUIRE(sum.at[j] == ring_centred(RING, expected[j]));
        }
    }
}

TEST_MAIN(TEST(test_every_value_decomposes), TEST(test_products_at_the_limits))
