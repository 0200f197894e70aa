/* A sparse tree with the one-leaf shortcut that can be changed one leaf at a time. Nodes come from
 * a store as they are needed, and each must have the hash that its parent states, so the store need
 * not be trusted. After a failure the trie can only be freed. */
#ifndef HATS_MERKLE_TRIE_H
#define HATS_MERKLE_TRIE_H

#include "base/arena.h"
#include "merkle/smt.h"

typedef struct {
    bool is_leaf;
    uint8_t halves[2][HATS_HASH_SIZE]; /* the children's hashes, or a leaf's path and value */
} hats_trie_row;

/* A position is the way from the root, one character a step: "" or "011". */
typedef struct {
    bool (*read)(void *context, hats_bytes position, hats_trie_row *row, hats_error *error);
    bool (*write)(void *context, hats_bytes position, const hats_trie_row *row, hats_error *error);
    void *context;
} hats_trie_store;

/* To start, set the first three members and zero the rest. */
typedef struct {
    const hats_smt_rules *rules;
    hats_trie_store store;
    uint8_t root[HATS_HASH_SIZE];
    struct hats_trie_node *top;
    hats_arena arena;
} hats_trie;

HATS_MUST_USE bool hats_trie_set(hats_trie *trie, const hats_smt_leaf *leaf, hats_error *error);

/* Also the way to look a path up. */
HATS_MUST_USE bool hats_trie_prove(hats_trie *trie, const uint8_t path[HATS_HASH_SIZE],
                                   hats_smt_proof *proof, hats_error *error);

/* Writes the rows that changed, in the order of their positions. */
HATS_MUST_USE bool hats_trie_flush(hats_trie *trie, hats_error *error);
void hats_trie_free(hats_trie *trie);

#endif
