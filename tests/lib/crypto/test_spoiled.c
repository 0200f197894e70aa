/* Seeded signatures with one spoiled bit, on every back end and OpenSSL. HATS_SPOILED_SIGNATURES
 * sets how many of each family. */
#include "harness.h"
#include "panel.h"
#include "samples.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    POOL_SIZE = 24,
    POOL_KEYS = 20, /* more than a verifier keeps */
    MAX_BATCH = 2 * HATS_GROUP_MAX + 1
};

static sample pools[HATS_FAMILY_COUNT][POOL_SIZE];

static void fill_pool(hats_family family) {
    static const size_t message_sizes[] = {32, 0, 32, 1, 69, 70, 95, 96, SAMPLE_MESSAGE_MAX};
    static const size_t context_sizes[] = {0, 0, 1, 0, HATS_CONTEXT_MAX};
    for (uint32_t i = 0; i < POOL_SIZE && pools[family][i].check.key.size == 0; i++) {
        const sample_recipe recipe = {
            family, i % POOL_KEYS, i, message_sizes[i % HATS_COUNT(message_sizes)],
            family == HATS_FALCON_512 ? 0 : context_sizes[i % HATS_COUNT(context_sizes)]};
        sample_make(&pools[family][i], recipe);
    }
}

/* Flips one bit, mostly of the signature, in a copy that goes to `spare`. A Falcon key keeps its
 * bits: a small change in h moves s1 so little that the signature can survive. */
static void spoil(hats_rng *rng, hats_signature_check *check, uint8_t *spare) {
    hats_bytes *parts[] = {&check->message, &check->context, &check->key};
    const size_t choice = hats_rng_below(rng, 16);
    const size_t choices = check->family == HATS_FALCON_512 ? 2 : 3;
    hats_bytes *part =
        choice < choices && parts[choice]->size > 0 ? parts[choice] : &check->signature;
    const size_t bit = hats_rng_below(rng, 8 * part->size);
    memcpy(spare, part->data, part->size);
    spare[bit / 8] ^= (uint8_t)(1U << bit % 8);
    part->data = spare;
}

static void run_batch(const panel *p, hats_rng *rng, const hats_family *families,
                      const bool *is_good, size_t count) {
    static uint8_t spares[MAX_BATCH][HATS_SLH_DSA_SIGNATURE_SIZE];
    hats_signature_check checks[MAX_BATCH];
    for (size_t i = 0; i < count; i++) {
        checks[i] = pools[families[i]][hats_rng_below(rng, POOL_SIZE)].check;
        if (!is_good[i]) {
            spoil(rng, &checks[i], spares[i]);
        }
    }
    panel_expect(p, checks, is_good, count);
}

static void check_every_position(hats_family family) {
    hats_rng rng = {11};
    panel p = panel_open(false);
    for (size_t count = 1; count <= HATS_GROUP_MAX + 1; count++) {
        for (size_t bad = 0; bad < count; bad++) {
            hats_family families[MAX_BATCH] = {0};
            bool is_good[MAX_BATCH] = {0};
            for (size_t i = 0; i < count; i++) {
                families[i] = family;
                is_good[i] = i != bad;
            }
            run_batch(&p, &rng, families, is_good, count);
        }
    }
    panel_close(&p);
}

/* Batches of each length in turn, three quarters spoiled. */
static void check_seeded(hats_family family) {
    const char *setting = getenv("HATS_SPOILED_SIGNATURES");
    const uint64_t wanted = setting != NULL ? strtoull(setting, NULL, 10) : 420;
    hats_rng rng = {12};
    panel p = panel_open(true);
    uint64_t spoiled = 0;
    for (size_t count = 1; spoiled < wanted; count = count % MAX_BATCH + 1) {
        hats_family families[MAX_BATCH] = {0};
        bool is_good[MAX_BATCH] = {0};
        for (size_t i = 0; i < count; i++) {
            families[i] = family;
            is_good[i] = hats_rng_below(&rng, 4) == 0;
            spoiled += !is_good[i];
        }
        run_batch(&p, &rng, families, is_good, count);
    }
    REQUIRE(spoiled > 0);
    printf("%llu spoiled on %zu verifiers ", (unsigned long long)spoiled, p.count);
    panel_close(&p);
}

static void check_family(hats_family family) {
    fill_pool(family);
    check_every_position(family);
    check_seeded(family);
}

static void test_ml_dsa(void) {
    check_family(HATS_ML_DSA_65);
}

static void test_falcon(void) {
    check_family(HATS_FALCON_512);
}

static void test_slh_dsa(void) {
    check_family(HATS_SLH_DSA_128F);
}

static void test_mixed_families(void) {
    fill_pool(HATS_ML_DSA_65);
    fill_pool(HATS_FALCON_512);
    fill_pool(HATS_SLH_DSA_128F);
    hats_rng rng = {13};
    panel p = panel_open(true);
    for (size_t count = 0; count <= MAX_BATCH; count++) {
        hats_family families[MAX_BATCH] = {0};
        bool is_good[MAX_BATCH] = {0};
        for (size_t i = 0; i < count; i++) {
            families[i] = (hats_family)hats_rng_below(&rng, HATS_FAMILY_COUNT);
            is_good[i] = hats_rng_below(&rng, 2) == 0;
        }
        run_batch(&p, &rng, families, is_good, count);
    }
    panel_close(&p);
}

TEST_MAIN(TEST(test_ml_dsa), TEST(test_falcon), TEST(test_slh_dsa), TEST(test_mixed_families))
