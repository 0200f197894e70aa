/* Every node of a sparse tree, a whole level at a time from the leaves up. A store keeps its nodes
 * by depth, so this meets them in their own order while holding only one level. */
#ifndef HATS_MATRIX_STORE_LEVELS_H
#define HATS_MATRIX_STORE_LEVELS_H

#include "roots.h"

typedef struct {
    const hats_cortex_trees *trees;
    uint32_t depth;
    hats_smt_node *nodes; /* the non-empty ones at `depth`, in path order */
    size_t count;
    uint8_t (*children)[2][HATS_HASH_SIZE];
} hats_cortex_level;

/* Starts at depth 256. Call hats_cortex_level_free whatever this returns. */
HATS_MUST_USE bool hats_cortex_level_start(hats_cortex_level *level, const hats_cortex_trees *trees,
                                           uint32_t tree, hats_error *error);

/* Moves one level towards the root, which must not have been reached. */
void hats_cortex_level_climb(hats_cortex_level *level);

/* Accepts a zeroed struct. */
void hats_cortex_level_free(hats_cortex_level *level);

#endif
