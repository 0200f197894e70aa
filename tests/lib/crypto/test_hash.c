/* Every hash against OpenSSL's. */
#include "backends.h"
#include "crypto/openssl.h"
#include "harness.h"

#include <openssl/evp.h>
#include <stdlib.h>

enum {
    TEXT_SIZE = 4096,
    MAX_MESSAGES = 1200,
    MAX_OUT = 700
};

static uint8_t text[TEXT_SIZE];

static hats_rng start(void) {
    hats_rng rng = {7};
    hats_rng_fill(&rng, text, sizeof text);
    return rng;
}

static bool agrees(const EVP_MD *type, hats_message message, const uint8_t *ours, size_t size) {
    uint8_t theirs[MAX_OUT];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool done = context != NULL && EVP_DigestInit_ex(context, type, NULL) == 1 &&
                      EVP_DigestUpdate(context, message.head.data, message.head.size) == 1 &&
                      EVP_DigestUpdate(context, message.tail.data, message.tail.size) == 1 &&
                      ((EVP_MD_get_flags(type) & EVP_MD_FLAG_XOF) != 0
                           ? EVP_DigestFinalXOF(context, theirs, size)
                           : EVP_DigestFinal_ex(context, theirs, NULL)) == 1;
    EVP_MD_CTX_free(context);
    return done && memcmp(ours, theirs, size) == 0;
}

/* Cut anywhere, and often into one part only. */
static hats_message draw_message(hats_rng *rng, size_t size) {
    const size_t choices[] = {0, size, hats_rng_below(rng, size + 1),
                              hats_rng_below(rng, size + 1)};
    const size_t head = choices[hats_rng_below(rng, HATS_COUNT(choices))];
    return (hats_message){
        {head > 0 ? text + hats_rng_below(rng, 999) : NULL, head},
        {head < size ? text + hats_rng_below(rng, 999) : NULL, size - head},
    };
}

static void test_digests_of_every_length(void) {
    hats_rng rng = start();
    for (size_t size = 0; size < 600; size++) {
        uint8_t digest[HATS_HASH_SIZE];
        const hats_message whole = {.head = {text, size}};
        hats_sha256(text, size, digest);
        CU_ASSERT(agrees(EVP_sha256(), whole, digest, sizeof digest));
        hats_sha3_256(text, size, digest);
        CU_ASSERT(agrees(EVP_sha3_256(), whole, digest, sizeof digest));

        const hats_message cut = draw_message(&rng, size);
        hats_sha256_state first;
        hats_sha256_init(&first);
        hats_sha256_update(&first, cut.head.data, cut.head.size);
        hats_sha256_state copy = first;
        hats_sha256_update(&first, text, 100);
        hats_sha256_update(&copy, cut.tail.data, cut.tail.size);
        hats_sha256_final(&copy, digest);
        CU_ASSERT(agrees(EVP_sha256(), cut, digest, sizeof digest));
    }
}

static void test_shake_in_pieces(void) {
    hats_rng rng = start();
    for (size_t i = 0; i < 1200; i++) {
        const hats_message message = draw_message(&rng, i / 2);
        const size_t first = hats_rng_below(&rng, MAX_OUT + 1);
        uint8_t out[MAX_OUT];
        hats_keccak sponge;
        (i % 2 == 0 ? hats_shake128_init : hats_shake256_init)(&sponge);
        hats_keccak_absorb(&sponge, message.head.data, message.head.size);
        hats_keccak_absorb(&sponge, message.tail.data, message.tail.size);
        hats_keccak_squeeze(&sponge, out, first);
        hats_keccak_squeeze(&sponge, out + first, MAX_OUT - first);
        CU_ASSERT(agrees(i % 2 == 0 ? EVP_shake128() : EVP_shake256(), message, out, MAX_OUT));
    }
}

static void expect_all(const EVP_MD *type, const hats_message *messages, size_t count,
                       const uint8_t *out, size_t out_size) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        wrong += !agrees(type, messages[i], out + i * out_size, out_size);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

/* Outputs end where their memory does, so that ASan sees a write past them. */
static void check_many(const hats_message *messages, size_t count, size_t shake_size) {
    named_backend backends[MAX_BACKENDS];
    const size_t backend_count = list_backends(backends);
    for (size_t i = 0; i < backend_count; i++) {
        const hats_backend *backend = &backends[i].code;
        uint8_t *memory = calloc(count * MAX_OUT + 1, 1);
        REQUIRE(memory != NULL);
        uint8_t *digests = memory + 1 + count * (MAX_OUT - HATS_HASH_SIZE);
        uint8_t *streams = memory + 1 + count * (MAX_OUT - shake_size);
        hats_sha256_many_on(backend, messages, count, digests);
        expect_all(EVP_sha256(), messages, count, digests, HATS_HASH_SIZE);
        backend->sponge_many(HATS_SHA3_256, messages, count, digests);
        expect_all(EVP_sha3_256(), messages, count, digests, HATS_HASH_SIZE);
        backend->sponge_many(HATS_SHAKE128(shake_size), messages, count, streams);
        expect_all(EVP_shake128(), messages, count, streams, shake_size);
        backend->sponge_many(HATS_SHAKE256(shake_size), messages, count, streams);
        expect_all(EVP_shake256(), messages, count, streams, shake_size);
        free(memory);
    }
}

static void test_many_of_every_length(void) {
    hats_rng rng = start();
    static hats_message messages[MAX_MESSAGES];
    for (size_t i = 0; i < MAX_MESSAGES; i++) {
        messages[i] = draw_message(&rng, i * 701 % MAX_MESSAGES);
    }
    check_many(messages, MAX_MESSAGES, 137);
}

static void test_many_in_every_number(void) {
    hats_rng rng = start();
    for (size_t count = 0; count <= 70; count++) {
        hats_message messages[70];
        const size_t size = hats_rng_below(&rng, 300);
        for (size_t i = 0; i < count; i++) {
            messages[i] = draw_message(&rng, size);
        }
        check_many(messages, count, 1 + hats_rng_below(&rng, MAX_OUT));
    }
}

/* A level that the machine lacks must fall back on one that it has. */
static void test_many_at_each_level(void) {
    hats_rng rng = start();
    hats_message messages[20];
    for (size_t i = 0; i < HATS_COUNT(messages); i++) {
        messages[i] = draw_message(&rng, 94);
    }
    for (hats_cpu cpu = HATS_CPU_PORTABLE; cpu <= HATS_CPU_AVX512; cpu++) {
        uint8_t digests[HATS_COUNT(messages) * HATS_HASH_SIZE];
        hats_sha256_many(cpu, messages, HATS_COUNT(messages), digests);
        expect_all(EVP_sha256(), messages, HATS_COUNT(messages), digests, HATS_HASH_SIZE);
        hats_sha3_256_many(cpu, messages, HATS_COUNT(messages), digests);
        expect_all(EVP_sha3_256(), messages, HATS_COUNT(messages), digests, HATS_HASH_SIZE);
    }
}

static void check_between(hats_rng *rng, const hats_backend *backend, size_t before_size,
                          hats_bytes after, size_t count) {
    const hats_message before = draw_message(rng, before_size);
    uint8_t values[70][HATS_HASH_SIZE];
    uint8_t *pointers[70];
    memcpy(values, text, sizeof values);
    for (size_t i = 0; i < HATS_COUNT(pointers); i++) {
        pointers[i] = values[i];
    }
    hats_sha256_between_on(backend, before, after, pointers, count);
    for (size_t i = 0; i < HATS_COUNT(values); i++) {
        uint8_t expected[HATS_HASH_SIZE];
        memcpy(expected, text + i * HATS_HASH_SIZE, HATS_HASH_SIZE);
        if (i < count) {
            hats_sha256_state state;
            hats_sha256_init(&state);
            hats_sha256_update(&state, before.head.data, before.head.size);
            hats_sha256_update(&state, before.tail.data, before.tail.size);
            hats_sha256_update(&state, expected, HATS_HASH_SIZE);
            hats_sha256_update(&state, after.data, after.size);
            hats_sha256_final(&state, expected);
        }
        REQUIRE(memcmp(values[i], expected, HATS_HASH_SIZE) == 0);
    }
}

static void test_values_between_strings_of_every_length(void) {
    hats_rng rng = start();
    named_backend backends[MAX_BACKENDS];
    const size_t backend_count = list_backends(backends);
    for (size_t i = 0; i < backend_count; i++) {
        for (size_t before = 0; before <= 140; before++) {
            const size_t afters[] = {0, 23, 24, 32, 87, 88};
            for (size_t k = 0; k < HATS_COUNT(afters); k++) {
                check_between(&rng, &backends[i].code, before,
                              (hats_bytes){k > 0 ? text + before : NULL, afters[k]},
                              hats_rng_below(&rng, 71));
            }
        }
    }
}

TEST_MAIN(TEST(test_digests_of_every_length), TEST(test_shake_in_pieces),
          TEST(test_many_of_every_length), TEST(test_many_in_every_number),
          TEST(test_many_at_each_level), TEST(test_values_between_strings_of_every_length))
