/* Signatures that break one of ML-DSA's side conditions and are otherwise right, so that the final
 * comparison of hashes cannot hide a missing check. Anyone can make them for a key whose t1 is 0.
 */
#include "crypto/ml_dsa.h"
#include "crypto/ring.h"
#include "harness.h"
#include "panel.h"

#define RING HATS_ML_DSA_RING

enum {
    Z_COUNT = ML_DSA_L * ML_DSA_N,
    Z_LIMIT = ML_DSA_GAMMA1 - ML_DSA_BETA
};

typedef struct {
    int32_t z[Z_COUNT];
    bool hints[ML_DSA_K][ML_DSA_N];
    uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE];
} forgery;

static const uint8_t weak_key[HATS_ML_DSA_KEY_SIZE] = {42};

static void absorb_w1(const hats_ml_dsa_key *key, const forgery *f, hats_keccak *h) {
    uint32_t zetas[ML_DSA_N];
    uint32_t z[Z_COUNT];
    ring_make_zetas(RING, zetas);
    for (size_t i = 0; i < Z_COUNT; i++) {
        z[i] = ring_from_signed(RING, f->z[i]);
    }
    for (size_t column = 0; column < ML_DSA_L; column++) {
        ring_ntt(RING, zetas, z + column * ML_DSA_N);
    }
    for (size_t row = 0; row < ML_DSA_K; row++) {
        uint32_t w[ML_DSA_N] = {0};
        for (size_t i = 0; i < Z_COUNT; i++) {
            const size_t j = i % ML_DSA_N;
            w[j] = ring_add(RING, w[j], ring_multiply(RING, key->a[row][i / ML_DSA_N][j], z[i]));
        }
        ring_inverse_ntt(RING, zetas, w);
        for (size_t j = 0; j < ML_DSA_N; j += 2) {
            const uint8_t pair =
                (uint8_t)(hats_ml_dsa_use_hint(f->hints[row][j], w[j]) |
                          hats_ml_dsa_use_hint(f->hints[row][j + 1], w[j + 1]) << 4);
            hats_keccak_absorb(h, &pair, 1);
        }
    }
}

static void encode(forgery *f) {
    for (size_t i = 0; i < Z_COUNT; i += 2) {
        const uint64_t pair = (uint64_t)(ML_DSA_GAMMA1 - f->z[i]) |
                              (uint64_t)(ML_DSA_GAMMA1 - f->z[i + 1]) << ML_DSA_Z_BITS;
        hats_store_le(f->signature + ML_DSA_C_TILDE_SIZE + i / 2 * 5, pair, 5);
    }
    uint8_t *y = f->signature + ML_DSA_HINT_OFFSET;
    uint8_t count = 0;
    memset(y, 0, ML_DSA_OMEGA);
    for (size_t row = 0; row < ML_DSA_K; row++) {
        for (size_t j = 0; j < ML_DSA_N; j++) {
            if (f->hints[row][j]) {
                y[count++] = (uint8_t)j;
            }
        }
        y[ML_DSA_OMEGA + row] = count;
    }
}

/* Of the empty message. */
static void sign(forgery *f) {
    static hats_ml_dsa_key key;
    REQUIRE(hats_ml_dsa_expand_key((hats_bytes){weak_key, sizeof weak_key}, &key));
    uint8_t mu[ML_DSA_MU_SIZE];
    const hats_message input = {{key.tr, sizeof key.tr}, {(const uint8_t[]){0, 0}, 2}};
    hats_sponge_each(HATS_SHAKE256(sizeof mu), &input, 1, mu);
    hats_keccak h;
    hats_shake256_init(&h);
    hats_keccak_absorb(&h, mu, sizeof mu);
    absorb_w1(&key, f, &h);
    hats_keccak_squeeze(&h, f->signature, ML_DSA_C_TILDE_SIZE);
    encode(f);
}

static void expect(const panel *p, const forgery *f, bool holds) {
    const hats_signature_check check = {.family = HATS_ML_DSA_65,
                                        .key = {weak_key, sizeof weak_key},
                                        .signature = {f->signature, sizeof f->signature}};
    panel_expect_one(p, check, holds);
}

static void test_norm_of_z(void) {
    static const struct {
        int32_t value;
        bool holds;
    } cases[] = {{Z_LIMIT - 1, true}, {1 - Z_LIMIT, true},    {Z_LIMIT, false},
                 {-Z_LIMIT, false},   {ML_DSA_GAMMA1, false}, {1 - ML_DSA_GAMMA1, false}};
    panel p = panel_open(true);
    for (size_t step = 0; step < 17; step++) { /* every lane and polynomial, from the very end */
        for (size_t i = 0; i < HATS_COUNT(cases); i++) {
            forgery f = {0};
            f.z[Z_COUNT - 1 - step * 79] = cases[i].value;
            sign(&f);
            expect(&p, &f, cases[i].holds);
        }
    }
    panel_close(&p);
}

static void test_most_hints_in_each_row(void) {
    hats_rng rng = {3};
    panel p = panel_open(true);
    for (size_t row = 0; row < ML_DSA_K; row++) {
        forgery f = {0};
        for (size_t i = 0; row > 0 && i < Z_COUNT; i++) { /* at first w is 0, where r1 wraps */
            f.z[i] = hats_rng_below(&rng, 2) == 0 ? Z_LIMIT - 1 : 1 - Z_LIMIT;
        }
        for (size_t i = 0; i < ML_DSA_OMEGA; i++) {
            f.hints[row][i * (ML_DSA_N - 1) / (ML_DSA_OMEGA - 1)] = true;
        }
        sign(&f);
        expect(&p, &f, true);
    }
    panel_close(&p);
}

static void test_one_spelling_of_hints(void) {
    static const struct {
        uint8_t positions[ML_DSA_OMEGA];
        uint8_t ends[ML_DSA_K];
        bool holds;
    } cases[] = {
        {{5, 9}, {2, 2, 2, 2, 2, 2}, true},
        {{9, 5}, {2, 2, 2, 2, 2, 2}, false},
        {{5, 9, 9}, {3, 3, 3, 3, 3, 3}, false},
        {{5, 9, 1}, {2, 2, 2, 2, 2, 2}, false},
        {{5, 9, [ML_DSA_OMEGA - 1] = 1}, {2, 2, 2, 2, 2, 2}, false},
        {{5, 9}, {2, 2, 2, 2, 2, 1}, false},
        {{5, 9}, {2, 2, 2, 2, 2, ML_DSA_OMEGA + 1}, false},
        {{5, 9}, {255, 255, 255, 255, 255, 255}, false},
    };
    panel p = panel_open(true);
    forgery f = {.z = {1000}, .hints = {{[5] = true, [9] = true}}};
    sign(&f);
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        memcpy(f.signature + ML_DSA_HINT_OFFSET, cases[i].positions, ML_DSA_OMEGA);
        memcpy(f.signature + ML_DSA_HINT_OFFSET + ML_DSA_OMEGA, cases[i].ends, ML_DSA_K);
        expect(&p, &f, cases[i].holds);
    }
    panel_close(&p);
}

/* The 56th position would be the first row's count, which here continues the ascent. */
static void test_one_hint_too_many(void) {
    uint8_t y[ML_DSA_OMEGA + ML_DSA_K];
    for (size_t count = ML_DSA_OMEGA; count <= ML_DSA_OMEGA + 1; count++) {
        for (size_t i = 0; i < sizeof y; i++) {
            y[i] = (uint8_t)(i < ML_DSA_OMEGA ? i : count);
        }
        CU_ASSERT_EQUAL(hats_ml_dsa_hints_are_canonical(y), count == ML_DSA_OMEGA);
    }
}

/* Under this key the challenge has no effect on w1. */
static void test_whole_challenge_is_compared(void) {
    panel p = panel_open(true);
    forgery f = {.z = {1000}};
    sign(&f);
    for (size_t i = 0; i < ML_DSA_C_TILDE_SIZE; i++) {
        f.signature[i] ^= 1;
        expect(&p, &f, false);
        f.signature[i] ^= 1;
    }
    expect(&p, &f, true);
    panel_close(&p);
}

TEST_MAIN(TEST(test_one_hint_too_many), TEST(test_whole_challenge_is_compared),
          TEST(test_norm_of_z), TEST(test_most_hints_in_each_row), TEST(test_one_spelling_of_hints))
