/* Falcon's ring and decoders. */
#include "crypto/falcon_ring.h"
#include "harness.h"
#include "samples.h"

enum {
    N = HATS_FALCON_N,
    Q = HATS_FALCON_Q,
    BODY = 1 + HATS_FALCON_NONCE_SIZE,
    ROOM = 1600
};

static void test_product_against_schoolbook(void) {
    hats_rng rng = {5};
    uint16_t a[N];
    uint16_t b[N];
    uint32_t expected[N] = {0};
    for (size_t i = 0; i < N; i++) {
        a[i] = i % 7 == 0 ? Q - 1 : (uint16_t)hats_rng_below(&rng, Q);
        b[i] = (uint16_t)hats_rng_below(&rng, Q);
    }
    for (size_t i = 0; i < N; i++) {
        for (size_t j = 0; j < N; j++) {
            const uint32_t factor = i + j < N ? b[j] : Q - (uint32_t)b[j];
            expected[(i + j) % N] = (expected[(i + j) % N] + a[i] * factor) % Q;
        }
    }
    hats_falcon_ntt(a);
    hats_falcon_ntt(b);
    for (size_t i = 0; i < N; i++) {
        CU_ASSERT(a[i] < Q);
        a[i] = (uint16_t)((uint32_t)a[i] * b[i] % Q);
    }
    hats_falcon_inverse_ntt(a);
    for (size_t i = 0; i < N; i++) {
        CU_ASSERT_EQUAL(a[i], expected[i]);
    }
}

/* Enough points that both sides of the limit, 5 q, come up. */
static void test_hash_to_point_limit(void) {
    size_t at_limit[2] = {0};
    size_t wrong = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        uint8_t nonce[HATS_FALCON_NONCE_SIZE] = {0};
        uint16_t c[N];
        hats_store_le(nonce, seed, 8);
        hats_falcon_hash_to_point(nonce, (hats_bytes){NULL, 0}, c);
        hats_keccak shake;
        hats_shake256_init(&shake);
        hats_keccak_absorb(&shake, nonce, sizeof nonce);
        for (size_t i = 0; i < N;) {
            uint8_t pair[2];
            hats_keccak_squeeze(&shake, pair, sizeof pair);
            const uint64_t t = hats_load_be(pair, 2);
            at_limit[0] += t == 61444;
            at_limit[1] += t == 61445;
            wrong += t < 61445 && c[i++] != t % Q;
        }
    }
    CU_ASSERT(wrong == 0 && at_limit[0] > 0 && at_limit[1] > 0);
}

static void test_key_coefficient_limit(void) {
    for (size_t i = 0; i < N; i++) {
        for (uint64_t value = Q - 1; value <= Q; value++) {
            uint8_t key[HATS_FALCON_KEY_SIZE] = {0x09};
            uint16_t h[N];
            hats_store_be(key + 1 + i / 4 * 7, value << 14 * (3 - i % 4), 7);
            const bool decodes = hats_falcon_decode_key((hats_bytes){key, sizeof key}, h);
            CU_ASSERT(value < Q ? decodes && h[i] == value : !decodes);
        }
    }
}

static bool decodes_to(const uint8_t *signature, size_t size, const int16_t expected[N]) {
    uint8_t nonce[HATS_FALCON_NONCE_SIZE];
    int16_t s2[N];
    const bool decodes = hats_falcon_decode_signature((hats_bytes){signature, size}, nonce, s2);
    CU_ASSERT(!decodes || memcmp(s2, expected, sizeof s2) == 0);
    return decodes;
}

static void test_signature_coefficient_limit(void) {
    for (int16_t value = -2100; value <= 2100; value++) {
        const int16_t s2[N] = {[6] = value, [7] = value, [N - 1] = value};
        uint8_t signature[ROOM] = {0};
        const size_t size = sample_encode_falcon(s2, signature);
        CU_ASSERT_EQUAL(decodes_to(signature, size, s2), value >= -2047 && value <= 2047);
    }
}

static void test_minus_zero(void) {
    const int16_t s2[N] = {0};
    for (size_t i = 0; i < N; i++) {
        uint8_t signature[ROOM] = {0};
        const size_t size = sample_encode_falcon(s2, signature);
        signature[BODY + 9 * i / 8] |= (uint8_t)(0x80 >> 9 * i % 8);
        CU_ASSERT_FALSE(decodes_to(signature, size, s2));
    }
}

/* Encodings of every length in bits, cut or extended to other sizes. */
static void test_only_two_forms(void) {
    int16_t s2[N] = {0};
    for (size_t extra_bits = 0; extra_bits < 1100; s2[extra_bits++ % N] += 128) {
        uint8_t signature[ROOM] = {0};
        const size_t exact = sample_encode_falcon(s2, signature);
        const size_t sizes[] = {0, BODY - 1, BODY, exact - 1, exact, exact + 1, 665, 666, 667, 752};
        for (size_t i = 0; i < HATS_COUNT(sizes); i++) {
            const size_t size = sizes[i];
            CU_ASSERT_EQUAL(decodes_to(signature, size, s2),
                            size <= 752 && (size == exact || (size == 666 && exact <= 666)));
        }
    }
}

static void test_unused_bits_are_zero(void) {
    const int16_t s2[N] = {128};
    for (size_t bit = 8 * BODY + 9 * N + 1; bit < 8 * 666; bit++) {
        uint8_t signature[ROOM] = {0};
        const size_t exact = sample_encode_falcon(s2, signature);
        signature[bit / 8] |= (uint8_t)(0x80 >> bit % 8);
        CU_ASSERT_FALSE(decodes_to(signature, 666, s2));
        CU_ASSERT_EQUAL(decodes_to(signature, exact, s2), bit >= 8 * exact);
    }
}

TEST_MAIN(TEST(test_product_against_schoolbook), TEST(test_hash_to_point_limit),
          TEST(test_key_coefficient_limit), TEST(test_signature_coefficient_limit),
          TEST(test_minus_zero), TEST(test_only_two_forms), TEST(test_unused_bits_are_zero))
