#include "harness.h"
#include "merkle/pair.h"
#include "merkle/smt.h"

#include <stdatomic.h>

enum {
    MOST = 1200
};

static const hats_smt_shape shapes[] = {HATS_SMT_SHORTCUT, HATS_SMT_FULL_DEPTH};
static hats_smt_rules rules;
static hats_smt_leaf leaves[MOST];

/* Adds up a fingerprint of each node, so that order does not matter and a repeat does. */
static void tally(void *context, uint32_t depth, const hats_smt_node *nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t print = depth;
        for (size_t k = 0; k < 32; k += 8) {
            print = print * 31 +
                    (hats_load_le(nodes[i].path + k, 8) ^ hats_load_le(nodes[i].hash + k, 8));
        }
        atomic_fetch_add((_Atomic uint64_t *)context, print);
    }
}

static void reference(const hats_smt_leaf *from, size_t count, uint32_t depth, void *sum,
                      uint8_t hash[32]) {
    if (count == 0) {
        memcpy(hash, rules.empty[depth], 32);
        return;
    }
    if (depth == 256 || (count == 1 && rules.shape == HATS_SMT_SHORTCUT)) {
        hats_merkle_pair(rules.leaf_prefix, from->path, from->value, hash);
    } else {
        size_t left = 0;
        while (left < count && !hats_smt_bit(from[left].path, depth)) {
            left++;
        }
        uint8_t right[32];
        reference(from, left, depth + 1, sum, hash);
        reference(from + left, count - left, depth + 1, sum, right);
        hats_merkle_pair(rules.node_prefix, hash, right, hash);
    }
    hats_smt_node node = {{0}, {0}};
    for (uint32_t bit = 0; bit < depth; bit++) {
        node.path[bit / 8] =
            (uint8_t)(node.path[bit / 8] | (from->path[bit / 8] & 0x80U >> bit % 8));
    }
    memcpy(node.hash, hash, 32);
    tally(sum, depth, &node, 1);
}

/* Some paths differ in their last bit alone. */
static void make_tree(hats_smt_shape shape, size_t count) {
    static const uint8_t empty[32] = {7};
    /* The longer prefix fills a block together with a left sibling. */
    const char *node_prefix = count % 2 == 0 ? "node." : "a prefix of thirty-four characters";
    hats_smt_rules_init(&rules, shape, hats_bytes_of("leaf"), hats_bytes_of(node_prefix), empty);
    hats_rng rng = {count};
    for (size_t i = 0; i < count; i++) {
        hats_rng_fill(&rng, (uint8_t *)&leaves[i], sizeof leaves[i]);
        if (i % 50 == 2) {
            memcpy(leaves[i].path, leaves[i - 1].path, 32);
            leaves[i].path[31] ^= 1;
        }
    }
    hats_smt_sort(leaves, count);
}

static void test_root_and_nodes_match_the_definition(void) {
    static const size_t counts[] = {0, 1, 2, 3, 65, 512, 513, MOST};
    for (size_t i = 0; i < 2 * HATS_COUNT(counts); i++) {
        const size_t count = counts[i / 2];
        make_tree(shapes[i % 2], count);
        uint8_t expected[32], root[32];
        _Atomic uint64_t expected_sum = 0;
        reference(leaves, count, 0, (void *)&expected_sum, expected);
        for (uint32_t jobs = 0; jobs <= 3; jobs += 3) {
            _Atomic uint64_t sum = 0;
            const hats_smt_options options = {hats_cpu_at_most(jobs), jobs, tally, (void *)&sum};
            hats_error error;
            REQUIRE(hats_smt_root(&rules, leaves, count, &options, root, &error));
            CU_ASSERT(memcmp(root, expected, 32) == 0);
            CU_ASSERT(sum == expected_sum);
        }
    }
}

static void test_a_repeated_path_is_refused(void) {
    make_tree(HATS_SMT_FULL_DEPTH, 9);
    leaves[5] = leaves[4];
    uint8_t root[32];
    hats_error error;
    CU_ASSERT(!hats_smt_root(&rules, leaves, 9, &(hats_smt_options){0}, root, &error));
}

static void check_proof(size_t count, const uint8_t path[32], const uint8_t *value) {
    const hats_smt_options options = {0};
    hats_smt_proof proof;
    hats_error error;
    uint8_t root[32];
    REQUIRE(hats_smt_root(&rules, leaves, count, &options, root, &error));
    REQUIRE(hats_smt_prove(&rules, leaves, count, &options, path, &proof, &error));
    CU_ASSERT(hats_smt_proof_holds(&rules, &proof, path, value, root));
    CU_ASSERT(!hats_smt_proof_holds(&rules, &proof, path, root, root));
    CU_ASSERT(!hats_smt_proof_holds(&rules, &proof, path, value ? NULL : proof.leaf.value, root));
    if (proof.has_leaf) {
        proof.has_leaf = false;
        CU_ASSERT(!hats_smt_proof_holds(&rules, &proof, path, NULL, root));
        proof.has_leaf = true;
    }
    if (proof.depth > 0) {
        proof.siblings[proof.depth / 2][0] ^= 1;
        CU_ASSERT(!hats_smt_proof_holds(&rules, &proof, path, value, root));
    }
}

static void test_proofs_of_presence_and_absence(void) {
    for (size_t i = 0; i < 24; i++) {
        const size_t count = i / 2;
        make_tree(shapes[i % 2], count);
        check_proof(count, rules.empty[0], NULL);
        for (size_t k = 0; k < count; k++) {
            check_proof(count, leaves[k].path, leaves[k].value);
            hats_smt_leaf near = leaves[k];
            near.path[20] ^= 1;
            check_proof(count, near.path, NULL);
        }
    }
}

TEST_MAIN(TEST(test_root_and_nodes_match_the_definition), TEST(test_a_repeated_path_is_refused),
          TEST(test_proofs_of_presence_and_absence))
