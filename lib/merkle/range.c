#include "merkle/range.h"

#include "merkle/pair.h"

enum {
    PAIRS_AT_ONCE = 256
};

static const uint8_t parent_prefix[] = {1};

static void hash_parent(const uint8_t *left, const uint8_t *right, uint8_t *out) {
    hats_merkle_pair((hats_bytes){parent_prefix, 1}, left, right, out);
}

static uint64_t highest_bit(uint64_t number) {
    return UINT64_C(1) << (63 - __builtin_clzll(number));
}

/* The leaves of the largest perfect subtree that starts at `at` and ends by `end`. */
static uint64_t width_at(uint64_t at, uint64_t end) {
    const uint64_t fits = highest_bit(end - at);
    const uint64_t aligned = at & (~at + 1);
    return at != 0 && aligned < fits ? aligned : fits;
}

size_t hats_range_count(uint64_t begin, uint64_t end) {
    size_t count = 0;
    for (; begin < end; begin += width_at(begin, end)) {
        count++;
    }
    return count;
}

bool hats_range_load(hats_range *range, uint64_t begin, uint64_t end, hats_bytes hashes) {
    if (begin > end || end > INT64_MAX ||
        hashes.size != hats_range_count(begin, end) * HATS_HASH_SIZE) {
        return false;
    }
    range->begin = begin;
    range->end = end;
    range->count = hashes.size / HATS_HASH_SIZE;
    if (hashes.size > 0) {
        memcpy(range->hashes, hashes.data, hashes.size);
    }
    return true;
}

static void add_subtree(hats_range *range, const uint8_t *hash, uint64_t width) {
    uint64_t at = range->end;
    range->end += width;
    memcpy(range->hashes[range->count], hash, HATS_HASH_SIZE);
    for (; (at & width) != 0 && at - width >= range->begin; at -= width, width *= 2) {
        uint8_t *left = range->hashes[--range->count];
        hash_parent(left, range->hashes[range->count + 1], left);
    }
    range->count++;
}

/* Puts the parents of the first 2 * `pairs` nodes in the place of the first `pairs`. */
static void halve(hats_cpu cpu, uint8_t *nodes, size_t pairs) {
    hats_message messages[PAIRS_AT_ONCE];
    uint8_t parents[PAIRS_AT_ONCE * HATS_HASH_SIZE];
    for (size_t done = 0; done < pairs; done += PAIRS_AT_ONCE) {
        const size_t count = pairs - done < PAIRS_AT_ONCE ? pairs - done : PAIRS_AT_ONCE;
        for (size_t i = 0; i < count; i++) {
            messages[i] = (hats_message){
                {parent_prefix, 1}, {nodes + (done + i) * 2 * HATS_HASH_SIZE, 2 * HATS_HASH_SIZE}};
        }
        hats_sha256_many(cpu, messages, count, parents);
        memcpy(nodes + done * HATS_HASH_SIZE, parents, count * HATS_HASH_SIZE);
    }
}

void hats_range_add_leaves(hats_range *range, hats_cpu cpu, uint8_t *leaves, size_t count) {
    const uint64_t end = range->end + count;
    while (range->end < end) {
        const size_t width = (size_t)width_at(range->end, end);
        for (size_t pairs = width / 2; pairs > 0; pairs /= 2) {
            halve(cpu, leaves, pairs);
        }
        add_subtree(range, leaves, width);
        leaves += width * HATS_HASH_SIZE;
    }
}

void hats_range_join(hats_range *range, const hats_range *next) {
    for (size_t i = 0; i < next->count; i++) {
        add_subtree(range, next->hashes[i], width_at(range->end, next->end));
    }
}

void hats_range_root(const hats_range *range, uint8_t root[HATS_HASH_SIZE]) {
    if (range->count == 0) {
        hats_sha256("", 0, root);
        return;
    }
    memcpy(root, range->hashes[range->count - 1], HATS_HASH_SIZE);
    for (size_t i = range->count - 1; i-- > 0;) {
        hash_parent(range->hashes[i], root, root);
    }
}

/* The path from the old tree's last subtree up to the root. Its left siblings are the old tree's
 * other subtrees, and its right ones are those of `added`, the last of them folded into one. */
void hats_consistency_prove(const hats_range *old, const hats_range *added,
                            hats_consistency_proof *proof) {
    proof->count = 0;
    if (old->count == 0 || added->count == 0) {
        return;
    }
    size_t lefts = old->count - 1;
    size_t rights = 0;
    if (lefts > 0) {
        memcpy(proof->hashes[proof->count++], old->hashes[lefts], HATS_HASH_SIZE);
    }
    const uint64_t last_leaf = old->end - 1;
    uint64_t reached = old->end;
    for (uint64_t width = old->end & (~old->end + 1); lefts > 0 || reached < added->end;
         width *= 2) {
        if ((last_leaf & width) != 0) {
            memcpy(proof->hashes[proof->count++], old->hashes[--lefts], HATS_HASH_SIZE);
        } else if (added->end - reached >= width) {
            memcpy(proof->hashes[proof->count++], added->hashes[rights++], HATS_HASH_SIZE);
            reached += width;
        } else if (reached < added->end) {
            hats_range rest = {.count = added->count - rights};
            memcpy(rest.hashes, added->hashes[rights], rest.count * HATS_HASH_SIZE);
            hats_range_root(&rest, proof->hashes[proof->count++]);
            reached = added->end;
        }
    }
}

/* RFC 9162, 2.1.4.2. */
bool hats_consistency_holds(const hats_consistency_proof *proof, uint64_t old_size,
                            const uint8_t old_root[HATS_HASH_SIZE], uint64_t size,
                            const uint8_t root[HATS_HASH_SIZE]) {
    if (old_size == 0 || old_size == size) {
        return proof->count == 0 && (old_size == 0 || memcmp(old_root, root, HATS_HASH_SIZE) == 0);
    }
    if (old_size > size || proof->count == 0) {
        return false;
    }
    size_t next = 0;
    uint8_t old[HATS_HASH_SIZE], whole[HATS_HASH_SIZE];
    memcpy(old, old_size == highest_bit(old_size) ? old_root : proof->hashes[next++], sizeof old);
    memcpy(whole, old, sizeof whole);
    uint64_t node = (old_size - 1) >> __builtin_ctzll(old_size);
    uint64_t last = (size - 1) >> __builtin_ctzll(old_size);
    for (; last > 0; node /= 2, last /= 2) {
        if (node % 2 == 0 && node == last) {
            continue; /* an only child */
        }
        if (next == proof->count) {
            return false;
        }
        const uint8_t *sibling = proof->hashes[next++];
        if (node % 2 == 1) {
            hash_parent(sibling, old, old);
            hash_parent(sibling, whole, whole);
        } else {
            hash_parent(whole, sibling, whole);
        }
    }
    return next == proof->count && memcmp(old, old_root, sizeof old) == 0 &&
           memcmp(whole, root, sizeof whole) == 0;
}
