#include "live_tree.h"

#include "base/parallel.h"
#include "merkle/lift.h"
#include "merkle/pair.h"

#include <stdlib.h>

enum {
    BATCH = 256
};

struct hats_live_leaf {
    uint8_t hash[HATS_HASH_SIZE]; /* of the largest subtree that holds it alone */
    uint32_t top;                 /* that subtree's depth */
    bool is_absent;
    bool is_changed;
};

bool hats_live_tree_start(hats_live_tree *live, const hats_cortex_trees *trees, uint32_t tree,
                          hats_arena *arena) {
    const size_t count = trees->leaf_count[tree];
    *live = (hats_live_tree){.trees = trees,
                             .count = count,
                             .leaves = hats_arena_array(arena, count + 1, sizeof *live->leaves),
                             .contents = hats_arena_array(arena, count + 1, sizeof *live->contents),
                             .forks = hats_arena_array(arena, count + 1, sizeof *live->forks),
                             .changed = hats_arena_array(arena, count + 1, sizeof *live->changed)};
    if (live->leaves == NULL || live->contents == NULL || live->forks == NULL ||
        live->changed == NULL) {
        return false;
    }
    memcpy(live->root, trees->roots.state[tree], HATS_HASH_SIZE);
    memcpy(live->contents, trees->leaves[tree], count * sizeof *live->contents);
    for (size_t i = 1; i < count; i++) {
        const uint32_t top =
            hats_smt_shared_bits(live->contents[i - 1].path, live->contents[i].path) + 1;
        live->leaves[i].top = top;
        live->leaves[i - 1].top = top > live->leaves[i - 1].top ? top : live->leaves[i - 1].top;
    }
    return true;
}

static void mark(hats_live_tree *live, size_t place) {
    if (!live->leaves[place].is_changed) {
        live->leaves[place].is_changed = true;
        live->changed[live->changed_count++] = place;
    }
}

static int by_path(const void *a, const void *b) {
    return memcmp(a, b, HATS_HASH_SIZE);
}

void hats_live_tree_set(hats_live_tree *live, const hats_smt_leaf *leaf, bool is_present) {
    hats_smt_leaf *found = bsearch(leaf, live->contents, live->count, sizeof *leaf, by_path);
    if (found != NULL) {
        *found = *leaf;
        live->leaves[found - live->contents].is_absent = !is_present;
        mark(live, (size_t)(found - live->contents));
    }
}

static void lift_leaves(void *context, size_t index) {
    const hats_live_tree *live = context;
    const hats_smt_rules *rules = &live->trees->rules;
    size_t present[BATCH];
    size_t count = 0;
    uint32_t highest = HATS_SMT_DEPTH;
    for (size_t i = index * BATCH; i < live->changed_count && i < (index + 1) * BATCH; i++) {
        const size_t place = live->changed[i];
        struct hats_live_leaf *leaf = &live->leaves[place];
        leaf->is_changed = false;
        if (leaf->is_absent) {
            memcpy(leaf->hash, rules->empty[leaf->top], HATS_HASH_SIZE);
            continue;
        }
        hats_merkle_pair(rules->leaf_prefix, live->contents[place].path,
                         live->contents[place].value, leaf->hash);
        highest = leaf->top < highest ? leaf->top : highest;
        present[count++] = place;
    }
    for (uint32_t depth = HATS_SMT_DEPTH; depth-- > highest;) {
        hats_smt_lifter lifter;
        hats_smt_lift_start(&lifter, rules, live->trees->options.cpu, depth);
        for (size_t i = 0; i < count; i++) {
            struct hats_live_leaf *leaf = &live->leaves[present[i]];
            if (leaf->top <= depth) {
                hats_smt_lift(&lifter, live->contents[present[i]].path, leaf->hash);
            }
        }
        hats_smt_lift_end(&lifter);
    }
}

/* The hash at depth `top` of the leaves from `low` up to `high`. `*next` walks the changed ones. */
static const uint8_t *refresh(hats_live_tree *live, size_t low, size_t high, uint32_t top,
                              size_t *next) {
    const bool has_changed = *next < live->changed_count && live->changed[*next] < high;
    if (high - low == 1) {
        *next += has_changed;
        return live->leaves[low].hash;
    }
    const hats_smt_rules *rules = &live->trees->rules;
    const uint8_t *path = live->contents[low].path;
    uint32_t depth = hats_smt_shared_bits(path, live->contents[high - 1].path);
    const size_t middle = low + hats_smt_left_count(live->contents + low, high - low, depth);
    uint8_t *hash = live->forks[middle];
    if (has_changed) {
        const uint8_t *left = refresh(live, low, middle, depth + 1, next);
        const uint8_t *right = refresh(live, middle, high, depth + 1, next);
        hats_merkle_pair(rules->node_prefix, left, right, hash);
        for (; depth > top; depth--) {
            const bool is_right = hats_smt_bit(path, depth - 1);
            hats_merkle_pair(rules->node_prefix, is_right ? rules->empty[depth] : hash,
                             is_right ? hash : rules->empty[depth], hash);
        }
    }
    return hash;
}

static int ascending(const void *left, const void *right) {
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return (a > b) - (a < b);
}

const uint8_t *hats_live_tree_root(hats_live_tree *live) {
    if (live->changed_count == 0) {
        return live->root;
    }
    for (size_t place = 0; !live->is_hashed && place < live->count; place++) {
        mark(live, place);
    }
    live->is_hashed = true;
    qsort(live->changed, live->changed_count, sizeof *live->changed, ascending);
    hats_parallel_for(live->trees->options.jobs, (live->changed_count + BATCH - 1) / BATCH,
                      lift_leaves, live);
    size_t next = 0;
    memcpy(live->root, refresh(live, 0, live->count, 0, &next), HATS_HASH_SIZE);
    live->changed_count = 0;
    return live->root;
}
