/* Below the last fork, a leaf is hashed with an empty sibling at each of some 240 levels. These
 * chains are nearly all of a store's cost, and are independent of each other. */
#ifndef HATS_MATRIX_CHAINS_H
#define HATS_MATRIX_CHAINS_H

#include "merkle/smt.h"

#define HATS_CORTEX_NODE_PREFIX "matrix.cortex.snapshot.smt.node.v1"

enum {
    HATS_CORTEX_CHAINS = 128, /* at most, in one call */
    HATS_CORTEX_LANES = 16,
};

typedef struct {
    const hats_smt_leaf *leaf;
    uint32_t top;  /* the depth to climb to */
    uint8_t *hash; /* receives the node there */
} hats_cortex_chain;

/* `rules` must be Matrix's. */
void hats_cortex_climb(hats_cpu cpu, const hats_smt_rules *rules, const hats_cortex_chain *chains,
                       size_t count);

#if defined(__x86_64__)
/* For up to HATS_CORTEX_LANES chains whose `hash` holds their leaf's. */
void hats_cortex_climb_avx512(const hats_smt_rules *rules, const hats_cortex_chain *chains,
                              size_t count);
#endif

#endif
