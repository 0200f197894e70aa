/* A sparse tree whose leaves can change or vanish, at the cost of one path each. It keeps only the
 * nodes where paths part, so that going back through a whole journal is linear. */
#ifndef HATS_MATRIX_STORE_LIVE_TREE_H
#define HATS_MATRIX_STORE_LIVE_TREE_H

#include "base/arena.h"
#include "roots.h"

typedef struct {
    const hats_cortex_trees *trees;
    size_t count;
    struct hats_live_leaf *leaves;
    hats_smt_leaf *contents;
    uint8_t (*forks)[HATS_HASH_SIZE]; /* by the first leaf to the right of each */
    size_t *changed;
    size_t changed_count;
    uint8_t root[HATS_HASH_SIZE];
    bool is_hashed; /* until the first change, the root is known without hashing */
} hats_live_tree;

/* Starts as one of `trees`. Its memory is the arena's; false if that runs out. */
HATS_MUST_USE bool hats_live_tree_start(hats_live_tree *live, const hats_cortex_trees *trees,
                                        uint32_t tree, hats_arena *arena);

/* Sets the value of one of the paths that it started with, or removes it if `is_present` is false.
 */
void hats_live_tree_set(hats_live_tree *live, const hats_smt_leaf *leaf, bool is_present);
const uint8_t *hats_live_tree_root(hats_live_tree *live);

#endif
