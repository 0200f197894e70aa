#include "merkle/mmr.h"

#include "merkle/pair.h"

#include <inttypes.h>

static bool has_bit(uint64_t value, uint32_t bit) {
    return (value >> bit & 1) != 0;
}

static uint64_t below_bit(uint64_t value, uint32_t bit) {
    return value & ((UINT64_C(1) << bit) - 1);
}

uint64_t hats_mmr_node_count(uint64_t leaves) {
    return 2 * leaves - (uint64_t)__builtin_popcountll(leaves);
}

/* The position of the node at `height` above leaf `index`. */
static uint64_t position_above(uint64_t index, uint32_t height) {
    const uint64_t last_leaf = index | below_bit(UINT64_MAX, height);
    return hats_mmr_node_count(last_leaf) + 1 + height;
}

/* The height of the peak above leaf `index`, which is below `leaves`. */
static uint32_t peak_height(uint64_t index, uint64_t leaves) {
    return 63 - (uint32_t)__builtin_clzll(index ^ leaves);
}

void hats_mmr_append(hats_mmr *range, const uint8_t leaf[HATS_HASH_SIZE], hats_mmr_visitor *visit,
                     void *context) {
    const uint64_t first = hats_mmr_node_count(range->leaves) + 1;
    uint8_t hash[HATS_HASH_SIZE];
    memcpy(hash, leaf, sizeof hash);
    uint32_t height = 0;
    for (;; height++) {
        if (visit != NULL) {
            visit(context, first + height, hash);
        }
        if (!has_bit(range->leaves, height)) {
            break;
        }
        hats_merkle_pair(range->rules->node_prefix, range->peaks[height], hash, hash);
    }
    memcpy(range->peaks[height], hash, sizeof hash);
    range->leaves++;
}

void hats_mmr_bag(const hats_mmr *range, uint8_t bag[HATS_HASH_SIZE]) {
    memset(bag, 0, HATS_HASH_SIZE);
    for (uint32_t height = 0; height < HATS_MMR_MAX_HEIGHT; height++) {
        if (!has_bit(range->leaves, height)) {
            continue;
        }
        if (below_bit(range->leaves, height) == 0) {
            memcpy(bag, range->peaks[height], HATS_HASH_SIZE);
        } else {
            hats_merkle_pair(range->rules->bag_prefix, range->peaks[height], bag, bag);
        }
    }
}

bool hats_mmr_load(hats_mmr *range, const hats_mmr_store *store, uint64_t leaves,
                   hats_error *error) {
    for (uint32_t height = 0; height < HATS_MMR_MAX_HEIGHT; height++) {
        if (has_bit(leaves, height) &&
            !store->read(store->context, position_above(leaves - (UINT64_C(1) << height), height),
                         range->peaks[height], error)) {
            return false;
        }
    }
    range->leaves = leaves;
    return true;
}

bool hats_mmr_prove(const hats_mmr_rules *rules, const hats_mmr_store *store, uint64_t index,
                    uint64_t leaves, hats_mmr_proof *proof, hats_error *error) {
    if (index >= leaves) {
        return hats_fail(error, "there is no leaf %" PRIu64 " among %" PRIu64, index, leaves);
    }
    hats_mmr range = {.rules = rules};
    if (!hats_mmr_load(&range, store, leaves, error)) {
        return false;
    }
    const uint32_t top = peak_height(index, leaves);
    proof->count = 0;
    for (uint32_t height = 0; height < top; height++) {
        const uint64_t sibling = position_above(index ^ (UINT64_C(1) << height), height);
        if (!store->read(store->context, sibling, proof->hashes[proof->count++], error)) {
            return false;
        }
    }
    range.leaves = below_bit(leaves, top); /* the newer peaks alone */
    if (range.leaves != 0) {
        hats_mmr_bag(&range, proof->hashes[proof->count++]);
    }
    for (uint32_t height = top + 1; height < HATS_MMR_MAX_HEIGHT; height++) {
        if (has_bit(leaves, height)) {
            memcpy(proof->hashes[proof->count++], range.peaks[height], HATS_HASH_SIZE);
        }
    }
    return true;
}

bool hats_mmr_proof_holds(const hats_mmr_rules *rules, const hats_mmr_proof *proof,
                          const uint8_t leaf[HATS_HASH_SIZE], uint64_t index, uint64_t leaves,
                          const uint8_t bag[HATS_HASH_SIZE]) {
    if (index >= leaves) {
        return false;
    }
    const uint32_t top = peak_height(index, leaves);
    const bool has_newer = below_bit(leaves, top) != 0;
    const size_t older = (size_t)__builtin_popcountll(leaves >> top) - 1;
    if (proof->count != top + (has_newer ? 1 : 0) + older) {
        return false;
    }
    uint8_t hash[HATS_HASH_SIZE];
    memcpy(hash, leaf, sizeof hash);
    for (uint32_t i = 0; i < proof->count; i++) {
        const hats_bytes prefix = i < top ? rules->node_prefix : rules->bag_prefix;
        const bool is_left = i < top ? !has_bit(index, i) : i == top && has_newer;
        hats_merkle_pair(prefix, is_left ? hash : proof->hashes[i],
                         is_left ? proof->hashes[i] : hash, hash);
    }
    return memcmp(hash, bag, sizeof hash) == 0;
}
