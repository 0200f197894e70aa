/* A sparse tree with the one-leaf shortcut that can be changed one leaf at a time. Nodes come from
 * a store as they are needed, and each must have the hash that its parent states, so the store need
 * not be trusted. After a failure the trie can only be freed. */
#ifndef HATS_MERKLE_TRIE_H
#define HATS_MERKLE_TRIE_H

#include "base/arena.h"
#include "merkle/smt.h"

/* Nodes are stored in pages of four levels. A page's position is the way to it from the root, one
 * character a step: "" or "0110". What `read` gives need only last until the next call. */
typedef struct {
    bool (*read)(void *context, hats_bytes position, hats_bytes *page, hats_error *error);
    bool (*write)(void *context, hats_bytes position, hats_bytes page, hats_error *error);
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

/* Writes the pages that changed, in the order of their positions. */
HATS_MUST_USE bool hats_trie_flush(hats_trie *trie, hats_error *error);
void hats_trie_free(hats_trie *trie);

#endif
