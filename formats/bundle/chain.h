/* The rules that make nodes a chain: each stands in its place, follows the one before, and has the
 * hash that it states. The chain stage reports every breach, and bundle/intact.h stops at one. */
#ifndef HATS_BUNDLE_CHAIN_H
#define HATS_BUNDLE_CHAIN_H

#include "bundle/bundle.h"

/* The nodes so far. Starts as {0}. */
typedef struct {
    uint64_t node_count;
    uint8_t head[HATS_HASH_SIZE]; /* the last one's hash, recomputed; zeros before the first */
    bool head_is_malformed;       /* so it has no hash, and nothing can follow it */
} hats_chain;

typedef struct {
    bool is_misplaced; /* its index is not the number of nodes before it */
    bool is_unlinked;  /* its predecessor_hash is not the head */
    bool is_altered;   /* its body does not give its stated hash */
} hats_chain_faults;

/* Judges the next node, and makes it the head whatever its faults. */
HATS_MUST_USE hats_chain_faults hats_chain_add(hats_chain *chain, const hats_node_body *node,
                                               const uint8_t stated_hash[HATS_HASH_SIZE]);
void hats_chain_add_malformed(hats_chain *chain);

#endif
