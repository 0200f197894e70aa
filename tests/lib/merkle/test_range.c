/* Ranges and consistency proofs against the definitions of RFC 6962. */
#include "harness.h"
#include "merkle/range.h"

enum {
    MOST_LEAVES = 1200,
    MOST_PROVED = 70,
};

static uint8_t leaves[MOST_LEAVES][HATS_HASH_SIZE];

static size_t split_of(size_t count) {
    size_t half = 1;
    while (2 * half < count) {
        half *= 2;
    }
    return half;
}

static void defined_root(size_t begin, size_t end, uint8_t *root) {
    uint8_t joined[1 + 2 * HATS_HASH_SIZE] = {1};
    if (end - begin == 1) {
        memcpy(root, leaves[begin], HATS_HASH_SIZE);
        return;
    }
    const size_t middle = begin + split_of(end - begin);
    defined_root(begin, middle, joined + 1);
    defined_root(middle, end, joined + 1 + HATS_HASH_SIZE);
    hats_sha256(joined, sizeof joined, root);
}

static void defined_proof(size_t old, size_t begin, size_t end, hats_consistency_proof *proof) {
    if (old == end) {
        if (begin != 0) {
            defined_root(begin, end, proof->hashes[proof->count++]);
        }
        return;
    }
    const size_t middle = begin + split_of(end - begin);
    if (old <= middle) {
        defined_proof(old, begin, middle, proof);
        defined_root(middle, end, proof->hashes[proof->count++]);
    } else {
        defined_proof(old, middle, end, proof);
        defined_root(begin, middle, proof->hashes[proof->count++]);
    }
}

static hats_range range_of(size_t begin, size_t end, hats_cpu cpu) {
    static uint8_t copy[MOST_LEAVES * HATS_HASH_SIZE];
    hats_range range = {.begin = begin, .end = begin};
    memcpy(copy, leaves[begin], (end - begin) * HATS_HASH_SIZE);
    hats_range_add_leaves(&range, cpu, copy, end - begin);
    CU_ASSERT_EQUAL(range.count, hats_range_count(begin, end));
    return range;
}

static void test_any_cutting_gives_the_defined_root(void) {
    hats_rng rng = {1};
    hats_rng_fill(&rng, (uint8_t *)leaves, sizeof leaves);
    for (size_t round = 0; round < 90; round++) {
        const size_t size = 1 + hats_rng_below(&rng, MOST_LEAVES - 1);
        const size_t first_cut = hats_rng_below(&rng, size);
        const size_t second_cut = first_cut + hats_rng_below(&rng, size - first_cut);
        const hats_cpu cpu = hats_cpu_at_most((uint32_t)round % 3);
        hats_range tree = range_of(0, first_cut, cpu), rest = range_of(first_cut, second_cut, cpu);
        const hats_range last = range_of(second_cut, size, cpu);
        uint8_t root[HATS_HASH_SIZE], defined[HATS_HASH_SIZE];
        hats_range_join(&rest, &last);
        hats_range_join(&tree, &rest);
        hats_range_root(&tree, root);
        defined_root(0, size, defined);
        CU_ASSERT(tree.end == size && memcmp(root, defined, sizeof root) == 0);
    }
}

static void check_proof(size_t old_size, size_t size) {
    const hats_range old = range_of(0, old_size, HATS_CPU_PORTABLE);
    const hats_range added = range_of(old_size, size, HATS_CPU_PORTABLE);
    hats_consistency_proof proof = {0}, defined = {0};
    uint8_t old_root[HATS_HASH_SIZE], root[HATS_HASH_SIZE];
    hats_consistency_prove(&old, &added, &proof);
    defined_proof(old_size, 0, size, &defined);
    defined_root(0, old_size, old_root);
    defined_root(0, size, root);
    CU_ASSERT(proof.count == defined.count &&
              memcmp(proof.hashes, defined.hashes, sizeof proof.hashes) == 0);
    CU_ASSERT(hats_consistency_holds(&proof, old_size, old_root, size, root));

    uint8_t *spoilt[] = {old_root, root, proof.count > 0 ? proof.hashes[size % proof.count] : root};
    for (size_t i = 0; i < HATS_COUNT(spoilt); i++) {
        spoilt[i][0] ^= 1;
        CU_ASSERT_FALSE(hats_consistency_holds(&proof, old_size, old_root, size, root));
        spoilt[i][0] ^= 1;
    }
    proof.count++;
    CU_ASSERT_FALSE(hats_consistency_holds(&proof, old_size, old_root, size, root));
    if (defined.count-- > 0) {
        CU_ASSERT_FALSE(hats_consistency_holds(&defined, old_size, old_root, size, root));
    }
}

static void test_each_proof_is_the_defined_one_and_holds_only_unspoilt(void) {
    hats_rng_fill(&(hats_rng){2}, (uint8_t *)leaves, sizeof leaves);
    for (size_t size = 1; size <= MOST_PROVED; size++) {
        for (size_t old_size = 1; old_size <= size; old_size++) {
            check_proof(old_size, size);
        }
    }
}

static void test_only_the_right_number_of_hashes_loads(void) {
    hats_range range;
    const uint8_t *hashes = (const uint8_t *)leaves;
    CU_ASSERT(hats_range_load(&range, 3, 8, (hats_bytes){hashes, (size_t)2 * HATS_HASH_SIZE}));
    CU_ASSERT_FALSE(hats_range_load(&range, 3, 8, (hats_bytes){hashes, HATS_HASH_SIZE}));
    CU_ASSERT_FALSE(hats_range_load(&range, 8, 3, (hats_bytes){hashes, 0}));
    CU_ASSERT(hats_range_count(1, INT64_MAX) <= HATS_RANGE_MAX_HASHES);
}

TEST_MAIN(TEST(test_any_cutting_gives_the_defined_root),
          TEST(test_each_proof_is_the_defined_one_and_holds_only_unspoilt),
          TEST(test_only_the_right_number_of_hashes_loads))
