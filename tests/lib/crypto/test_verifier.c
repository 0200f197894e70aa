/* What surrounds the algorithms: lengths, remembered keys, the engines, and lack of memory. */
#include "crypto/ml_dsa.h"
#include "crypto/openssl.h"
#include "harness.h"
#include "panel.h"
#include "samples.h"

#include <openssl/crypto.h>
#include <stdlib.h>

/* Counts down with each allocation; the one that finds it at 0 fails. */
static int64_t allocations_before_failure = -1;

static bool may_allocate(void) {
    return allocations_before_failure-- != 0;
}

void *__real_malloc(size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);

void *__wrap_malloc(size_t size) {
    return may_allocate() ? __real_malloc(size) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return may_allocate() ? __real_aligned_alloc(alignment, size) : NULL;
}

static void *openssl_malloc(size_t size, const char *file, int line) {
    (void)file;
    (void)line;
    return __wrap_malloc(size);
}

static sample samples[HATS_FAMILY_COUNT];

/* One good check of each family. */
static void make_node(hats_signature_check checks[HATS_FAMILY_COUNT]) {
    for (uint32_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        sample_make(&samples[family], (sample_recipe){(hats_family)family, 1, 1, 32, 0});
        checks[family] = samples[family].check;
    }
}

/* It must come before any other use of OpenSSL. */
static void test_openssl_takes_our_allocator(void) {
    CU_ASSERT_EQUAL(CRYPTO_set_mem_functions(openssl_malloc, NULL, NULL), 1);
}

static void test_wrong_lengths_and_families(void) {
    hats_signature_check node[HATS_FAMILY_COUNT];
    make_node(node);
    panel p = panel_open(true);
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        const hats_signature_check good = node[family];
        hats_signature_check bad[] = {good, good, good, good, good, good, good, good, good, good};
        bad[0].key.size--;
        bad[1].key.size++;
        bad[2].key.size = 0;
        bad[3].signature.size--;
        bad[4].signature = (hats_bytes){samples[family].signature - 1, good.signature.size + 1};
        bad[5].signature.size = 0;
        bad[6].context.size = 1;
        bad[7].context.size = 256; /* whose length byte would be that of the empty context */
        bad[8].family = (hats_family)((family + 1) % HATS_FAMILY_COUNT);
        bad[9].family = (hats_family)HATS_FAMILY_COUNT;
        for (size_t i = 0; i < HATS_COUNT(bad); i++) {
            panel_expect_one(&p, bad[i], false);
        }
        panel_expect_one(&p, good, true);
    }
    panel_close(&p);
}

/* With 256 bytes of the message moved into the context, the signed bytes would be the same. */
static void test_long_context_is_not_wrapped(void) {
    panel p = panel_open(true);
    const hats_family families[] = {HATS_ML_DSA_65, HATS_SLH_DSA_128F};
    for (size_t i = 0; i < HATS_COUNT(families); i++) {
        sample_make(samples, (sample_recipe){families[i], 1, 1, 300, 0});
        hats_signature_check check = samples[0].check;
        REQUIRE(hats_take(&check.message, 256, &check.context));
        panel_expect_one(&p, check, false);
    }
    panel_close(&p);
}

static void test_whole_root_is_compared(void) {
    panel p = panel_open(true);
    for (size_t byte = 0; byte < HATS_SLH_DSA_KEY_SIZE / 2; byte++) {
        sample_make_with_wrong_root(samples, byte);
        panel_expect_one(&p, samples[0].check, false);
    }
    panel_close(&p);
}

/* The caller may reuse a key's memory for another key, and a key may not decode. */
static void test_keys_are_known_by_content(void) {
    hats_signature_check node[HATS_FAMILY_COUNT];
    make_node(node);
    panel p = panel_open(true);
    for (size_t round = 0; round < 4 * HATS_GROUP_MAX; round++) {
        const bool is_good = round % 2 == 0;
        panel_expect(&p, node, (const bool[]){is_good, is_good, is_good}, HATS_FAMILY_COUNT);
        for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
            const size_t place = round < 2 ? 0 : node[family].key.size - round / 2;
            samples[family].key[place] ^= 0xff;
        }
    }
    panel_close(&p);
}

static void give_the_opposite(const hats_task *tasks, size_t count) {
    hats_ml_dsa_verify(tasks, count);
    tasks[count - 1].check->holds = !tasks[count - 1].check->holds;
}

static void skip_the_chains(struct hats_wots *signatures, const uint16_t *chains, size_t count) {
    (void)signatures;
    (void)chains;
    (void)count;
}

static void expect_disagreement(hats_backend faulty, hats_signature_check *node,
                                const char *words) {
    hats_error error;
    hats_verifier *both = hats_verifier_on(faulty, HATS_ENGINE_BOTH, &error);
    hats_verifier *openssl = hats_verifier_on(faulty, HATS_ENGINE_OPENSSL, &error);
    REQUIRE(both != NULL && openssl != NULL);
    REQUIRE(!hats_verify_batch(both, node, HATS_FAMILY_COUNT, &error));
    CU_ASSERT(error.is_fault && strstr(error.message, words) != NULL);
    CU_ASSERT_FALSE(node[0].holds || node[1].holds || node[2].holds);

    CU_ASSERT(hats_verify_batch(openssl, node, HATS_FAMILY_COUNT, &error));
    CU_ASSERT_EQUAL(node[0].holds, node[0].message.size > 0);
    CU_ASSERT(node[1].holds && node[2].holds);
    hats_verifier_free(both);
    hats_verifier_free(openssl);
}

static void test_both_faults_on_disagreement(void) {
    if (!need_post_quantum_openssl()) {
        return;
    }
    hats_signature_check node[HATS_FAMILY_COUNT];
    make_node(node);
    hats_backend faulty = backend_plain;
    faulty.sha256.run_chains = skip_the_chains;
    expect_disagreement(faulty, node, "accepts an SLH-DSA-SHA2-128f signature");

    faulty = hats_backend_for(HATS_CPU_PORTABLE, false);
    faulty.ml_dsa.verify = give_the_opposite;
    expect_disagreement(faulty, node, "accepts an ML-DSA-65 signature");
    node[HATS_ML_DSA_65].message.size = 0;
    expect_disagreement(faulty, node, "rejects an ML-DSA-65 signature");
}

static void test_openssl_engine_says_what_it_needs(void) {
    hats_error error;
    hats_verifier *verifier = hats_verifier_new(HATS_CPU_PORTABLE, HATS_ENGINE_OPENSSL, &error);
    if (OPENSSL_VERSION_NUMBER >= 0x30500000) {
        CU_ASSERT_PTR_NOT_NULL(verifier);
    } else {
        REQUIRE(verifier == NULL);
        CU_ASSERT(!error.is_fault && strstr(error.message, "needs OpenSSL 3.5") != NULL);
    }
    hats_verifier_free(verifier);
}

/* False once `failing` is past the last allocation. */
static bool survives_failure(hats_engine engine, hats_signature_check *node, int64_t failing) {
    hats_error error;
    allocations_before_failure = failing;
    hats_verifier *verifier = hats_verifier_new(HATS_CPU_AVX512, engine, &error);
    const bool done =
        verifier != NULL && hats_verify_batch(verifier, node, HATS_FAMILY_COUNT, &error);
    const bool has_failed = allocations_before_failure < 0;
    allocations_before_failure = -1;
    CU_ASSERT(done || (has_failed && error.is_fault));
    if (verifier != NULL) {
        CU_ASSERT(node[0].holds == done && node[1].holds == done && node[2].holds == done);
        CU_ASSERT(hats_verify_batch(verifier, node, HATS_FAMILY_COUNT, &error));
        CU_ASSERT(node[0].holds && node[1].holds && node[2].holds);
    }
    hats_verifier_free(verifier);
    return has_failed;
}

static void test_each_allocation_fails(void) {
    hats_signature_check node[HATS_FAMILY_COUNT];
    make_node(node);
    const hats_engine last =
        hats_openssl_has_post_quantum() ? HATS_ENGINE_BOTH : HATS_ENGINE_BUILTIN;
    for (hats_engine engine = HATS_ENGINE_BUILTIN; engine <= last; engine++) {
        int64_t failing = 0;
        while (survives_failure(engine, node, failing)) {
            failing++;
        }
        CU_ASSERT(failing >= 5);
    }
}

TEST_MAIN(TEST(test_openssl_takes_our_allocator), TEST(test_wrong_lengths_and_families),
          TEST(test_long_context_is_not_wrapped), TEST(test_whole_root_is_compared),
          TEST(test_keys_are_known_by_content), TEST(test_both_faults_on_disagreement),
          TEST(test_openssl_engine_says_what_it_needs), TEST(test_each_allocation_fails))
