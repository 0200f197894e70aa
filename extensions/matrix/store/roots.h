/* Matrix's hash rules for the trees of lib/merkle, and the OverallRoot that joins them. */
#ifndef HATS_MATRIX_STORE_ROOTS_H
#define HATS_MATRIX_STORE_ROOTS_H

#include "merkle/mmr.h"
#include "merkle/smt.h"
#include "store.h"

/* The two sparse trees, in the order of their keys. */
enum {
    HATS_CORTEX_EDGES,
    HATS_CORTEX_MEMORIES,
    HATS_CORTEX_TREE_COUNT,
};

const char *hats_cortex_tree_name(uint32_t tree);
hats_cortex_class hats_cortex_tree_class(uint32_t tree);

/* The keys of stored nodes: one of the mountain range, a sparse tree's root, and the prefix of a
 * sparse tree's nodes at one depth, which a path completes. */
hats_cortex_key hats_cortex_range_key(uint64_t position);
hats_cortex_key hats_cortex_root_key(uint32_t tree);
hats_cortex_key hats_cortex_level_key(uint32_t tree, uint32_t depth);

typedef struct {
    uint8_t journal[HATS_HASH_SIZE];
    uint8_t state[HATS_CORTEX_TREE_COUNT][HATS_HASH_SIZE];
    uint8_t overall[HATS_HASH_SIZE];
} hats_cortex_roots;

/* Sets `overall` from the others. */
void hats_cortex_join_roots(hats_cortex_roots *roots);

/* What a store's records hash to. */
typedef struct {
    hats_smt_options options;
    hats_smt_rules rules;
    uint8_t (*range)[HATS_HASH_SIZE]; /* every node of the mountain range, by position less 1 */
    uint64_t entries;
    hats_smt_leaf *leaves[HATS_CORTEX_TREE_COUNT]; /* in path order */
    size_t leaf_count[HATS_CORTEX_TREE_COUNT];
    hats_cortex_roots roots;
} hats_cortex_trees;

/* Reads no stored node. Call hats_cortex_trees_free whatever this returns. */
HATS_MUST_USE bool hats_cortex_trees_build(hats_cortex_trees *trees, const hats_cortex_store *store,
                                           hats_cpu cpu, uint32_t jobs, hats_error *error);
void hats_cortex_trees_free(hats_cortex_trees *trees);

/* The root of the journal's first `entries` entries, which it must have. */
void hats_cortex_journal_root(const hats_cortex_trees *trees, uint64_t entries,
                              uint8_t root[HATS_HASH_SIZE]);

/* The leaf of the record `value` whose key, without its prefix, is `name`. */
hats_smt_leaf hats_cortex_leaf(uint32_t tree, hats_bytes name, hats_bytes value);

/* The roots by the stored nodes. If one that they need is missing or malformed, returns false and
 * gives its key. */
HATS_MUST_USE bool hats_cortex_stored_roots(const hats_cortex_store *store,
                                            const hats_smt_rules *rules, hats_cortex_roots *roots,
                                            hats_cortex_key *unreadable);

#endif
