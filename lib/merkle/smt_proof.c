#include "merkle/pair.h"
#include "merkle/smt.h"

bool hats_smt_prove(const hats_smt_rules *rules, const hats_smt_leaf *leaves, size_t count,
                    const hats_smt_options *options, const uint8_t path[HATS_HASH_SIZE],
                    hats_smt_proof *proof, hats_error *error) {
    const hats_smt_options quiet = {.cpu = options->cpu, .jobs = options->jobs};
    uint32_t depth = 0;
    for (; depth < HATS_SMT_DEPTH && (count > 1 || rules->shape == HATS_SMT_FULL_DEPTH); depth++) {
        const size_t left_count = hats_smt_left_count(leaves, count, depth);
        const hats_smt_leaf *right = left_count > 0 ? leaves + left_count : leaves;
        const bool is_right = hats_smt_bit(path, depth);
        const size_t beside = is_right ? left_count : count - left_count;
        if (!hats_smt_subtree(rules, is_right ? leaves : right, beside, depth + 1, &quiet,
                              proof->siblings[depth], error)) {
            return false;
        }
        leaves = is_right ? right : leaves;
        count -= beside;
    }
    proof->depth = depth;
    proof->has_leaf = count > 0;
    proof->leaf = count > 0 ? leaves[0] : (hats_smt_leaf){{0}, {0}};
    return count <= 1 || hats_fail(error, "the paths of a sparse tree repeat");
}

static bool ends_as_claimed(const hats_smt_proof *proof, const uint8_t path[HATS_HASH_SIZE],
                            const uint8_t *value) {
    if (!proof->has_leaf) {
        return value == NULL;
    }
    const uint32_t shared = hats_smt_shared_bits(proof->leaf.path, path);
    if (value == NULL) {
        return shared >= proof->depth && shared < HATS_SMT_DEPTH;
    }
    return shared == HATS_SMT_DEPTH && memcmp(proof->leaf.value, value, HATS_HASH_SIZE) == 0;
}

bool hats_smt_proof_holds(const hats_smt_rules *rules, const hats_smt_proof *proof,
                          const uint8_t path[HATS_HASH_SIZE], const uint8_t *value,
                          const uint8_t root[HATS_HASH_SIZE]) {
    if (proof->depth > HATS_SMT_DEPTH ||
        (rules->shape == HATS_SMT_FULL_DEPTH && proof->depth != HATS_SMT_DEPTH) ||
        !ends_as_claimed(proof, path, value)) {
        return false;
    }
    uint8_t hash[HATS_HASH_SIZE];
    if (proof->has_leaf) {
        hats_merkle_pair(rules->leaf_prefix, proof->leaf.path, proof->leaf.value, hash);
    } else {
        memcpy(hash, rules->empty[proof->depth], sizeof hash);
    }
    for (uint32_t depth = proof->depth; depth-- > 0;) {
        const uint8_t *sibling = proof->siblings[depth];
        const bool is_right = hats_smt_bit(path, depth);
        hats_merkle_pair(rules->node_prefix, is_right ? sibling : hash, is_right ? hash : sibling,
                         hash);
    }
    return memcmp(hash, root, sizeof hash) == 0;
}
