#include "bundle/chain.h"

hats_chain_faults hats_chain_add(hats_chain *chain, const hats_node_body *node,
                                 const uint8_t stated_hash[HATS_HASH_SIZE]) {
    hats_chain_faults faults = {
        .is_misplaced = node->node_index != chain->node_count,
        .is_unlinked = chain->head_is_malformed ||
                       memcmp(node->predecessor_hash, chain->head, HATS_HASH_SIZE) != 0};
    hats_node_hash(node, chain->head);
    faults.is_altered = memcmp(stated_hash, chain->head, HATS_HASH_SIZE) != 0;
    chain->head_is_malformed = false;
    chain->node_count++;
    return faults;
}

void hats_chain_add_malformed(hats_chain *chain) {
    chain->head_is_malformed = true;
    chain->node_count++;
}
