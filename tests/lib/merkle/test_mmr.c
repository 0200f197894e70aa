#include "harness.h"
#include "merkle/mmr.h"
#include "merkle/pair.h"

enum {
    LEAVES = 70
};

static const hats_mmr_rules rules = {{(const uint8_t *)"node", 4}, {(const uint8_t *)"bag", 3}};
static uint8_t leaves[LEAVES][32];
static uint8_t stored[2 * LEAVES][32];
static uint64_t stored_count;

/* The recursion of RFC 9162, 2.1.1. A subtree that is not perfect is a bag. */
static void reference(size_t first, size_t count, uint8_t hash[32]) {
    if (count == 1) {
        memcpy(hash, leaves[first], 32);
        return;
    }
    size_t half = 1;
    while (2 * half < count) {
        half *= 2;
    }
    uint8_t right[32];
    reference(first, half, hash);
    reference(first + half, count - half, right);
    hats_merkle_pair(2 * half == count ? rules.node_prefix : rules.bag_prefix, hash, right, hash);
}

static void keep(void *context, uint64_t position, const uint8_t hash[32]) {
    (void)context;
    REQUIRE(position == ++stored_count);
    memcpy(stored[position], hash, 32);
}

static bool read_node(void *context, uint64_t position, uint8_t hash[32], hats_error *error) {
    (void)context;
    if (position == 0 || position > stored_count) {
        return hats_fail(error, "no such node");
    }
    memcpy(hash, stored[position], 32);
    return true;
}

static const hats_mmr_store store = {read_node, NULL};

static void test_every_prefix_has_the_reference_root(void) {
    hats_rng rng = {1};
    hats_mmr range = {.rules = &rules};
    uint8_t bag[32], expected[32] = {0};
    hats_error error;
    hats_mmr_bag(&range, bag);
    CU_ASSERT(memcmp(bag, expected, 32) == 0);
    for (size_t count = 1; count <= LEAVES; count++) {
        hats_rng_fill(&rng, leaves[count - 1], 32);
        hats_mmr_append(&range, leaves[count - 1], keep, NULL);
        CU_ASSERT(stored_count == hats_mmr_node_count(count));
        reference(0, count, expected);
        hats_mmr_bag(&range, bag);
        CU_ASSERT(memcmp(bag, expected, 32) == 0);
    }
    for (size_t count = 1; count <= LEAVES; count++) {
        REQUIRE(hats_mmr_load(&range, &store, count, &error));
        reference(0, count, expected);
        hats_mmr_bag(&range, bag);
        CU_ASSERT(memcmp(bag, expected, 32) == 0);
    }
    CU_ASSERT(!hats_mmr_load(&range, &store, LEAVES + 1, &error));
}

static void test_a_proof_holds_only_unspoiled(void) {
    hats_mmr_proof proof;
    hats_error error;
    uint8_t bag[32];
    for (size_t count = 1; count <= LEAVES; count++) {
        reference(0, count, bag);
        for (size_t i = 0; i < count; i++) {
            REQUIRE(hats_mmr_prove(&rules, &store, i, count, &proof, &error));
            CU_ASSERT(hats_mmr_proof_holds(&rules, &proof, leaves[i], i, count, bag));
            CU_ASSERT(!hats_mmr_proof_holds(&rules, &proof, leaves[i], i ^ 1, count, bag));
            CU_ASSERT(!hats_mmr_proof_holds(&rules, &proof, leaves[i ^ 1], i, count, bag));
            for (size_t k = 0; k < proof.count; k++) {
                proof.hashes[k][k] ^= 1;
                CU_ASSERT(!hats_mmr_proof_holds(&rules, &proof, leaves[i], i, count, bag));
                proof.hashes[k][k] ^= 1;
            }
            proof.count++;
            CU_ASSERT(!hats_mmr_proof_holds(&rules, &proof, leaves[i], i, count, bag));
        }
        CU_ASSERT(!hats_mmr_prove(&rules, &store, count, count, &proof, &error));
    }
}

TEST_MAIN(TEST(test_every_prefix_has_the_reference_root), TEST(test_a_proof_holds_only_unspoiled))
