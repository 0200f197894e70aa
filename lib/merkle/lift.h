/* Nearly every node of a full-depth sparse tree is an only child, some 240 of them above each leaf.
 * Those of one level have the same empty sibling, so they are gathered and hashed together. */
#ifndef HATS_MERKLE_LIFT_H
#define HATS_MERKLE_LIFT_H

#include "merkle/smt.h"

enum {
    HATS_SMT_LIFT_QUEUE = 512
};

typedef struct {
    const hats_smt_rules *rules;
    hats_cpu cpu;
    uint32_t depth;  /* of the parents */
    size_t count[2]; /* left children, then right ones */
    uint8_t *nodes[2][HATS_SMT_LIFT_QUEUE];
} hats_smt_lifter;

/* Starts on the nodes whose parents lie at `depth`. */
void hats_smt_lift_start(hats_smt_lifter *lifter, const hats_smt_rules *rules, hats_cpu cpu,
                         uint32_t depth);

/* Hashes what is waiting. */
void hats_smt_lift_end(hats_smt_lifter *lifter);

/* Replaces `hash`, an only child on `path`, by its parent's, at the latest in hats_smt_lift_end. */
static inline void hats_smt_lift(hats_smt_lifter *lifter, const uint8_t path[HATS_HASH_SIZE],
                                 uint8_t hash[HATS_HASH_SIZE]) {
    const bool is_right = hats_smt_bit(path, lifter->depth);
    /* Written to both queues and kept by one, since no processor can predict the side. */
    const size_t lefts = lifter->count[0];
    const size_t rights = lifter->count[1];
    lifter->nodes[0][lefts] = lifter->nodes[1][rights] = hash;
    lifter->count[0] = lefts + !is_right;
    lifter->count[1] = rights + is_right;
    if (lefts + rights + 1 == HATS_SMT_LIFT_QUEUE) {
        hats_smt_lift_end(lifter);
    }
}

#endif
