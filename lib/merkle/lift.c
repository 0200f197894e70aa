#include "merkle/lift.h"

void hats_smt_lift_start(hats_smt_lifter *lifter, const hats_smt_rules *rules, hats_cpu cpu,
                         uint32_t depth) {
    lifter->rules = rules;
    lifter->cpu = cpu;
    lifter->depth = depth;
    lifter->count[0] = lifter->count[1] = 0;
}

/* With a prefix of 32 bytes or more, the first block of a right child's parent is all prefix and
 * sibling, and is hashed once for the lot. That spares a quarter of a tree's blocks. */
static void lift_side(hats_smt_lifter *lifter, bool is_right) {
    const hats_bytes sibling = {lifter->rules->empty[lifter->depth + 1], HATS_HASH_SIZE};
    const hats_bytes nothing = {NULL, 0};
    const hats_message before = {lifter->rules->node_prefix, is_right ? sibling : nothing};
    hats_sha256_between(lifter->cpu, before, is_right ? nothing : sibling, lifter->nodes[is_right],
                        lifter->count[is_right]);
    lifter->count[is_right] = 0;
}

void hats_smt_lift_end(hats_smt_lifter *lifter) {
    lift_side(lifter, false);
    lift_side(lifter, true);
}
