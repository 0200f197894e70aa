/* Stretches of an RFC 6962 tree, each summed up by the fewest perfect subtrees that cover it.
 * Stretches can be hashed apart, on any threads, and joined afterwards. Two neighbours are all that
 * a consistency proof needs, so nobody has to store the tree. */
#ifndef HATS_MERKLE_RANGE_H
#define HATS_MERKLE_RANGE_H

#include "crypto/hash.h"

enum {
    HATS_RANGE_MAX_HASHES = 126,
    HATS_PROOF_MAX_HASHES = 64,
};

/* The leaves from `begin` up to `end`, which is below 2^63. A plain value. An empty one starts as
 * {.begin = n, .end = n}. */
typedef struct {
    uint64_t begin;
    uint64_t end;
    size_t count;
    uint8_t hashes[HATS_RANGE_MAX_HASHES][HATS_HASH_SIZE]; /* from left to right */
} hats_range;

static inline hats_bytes hats_range_bytes(const hats_range *range) {
    return (hats_bytes){(const uint8_t *)range->hashes, range->count * HATS_HASH_SIZE};
}

/* How many hashes such a range has. */
size_t hats_range_count(uint64_t begin, uint64_t end);

/* The reverse of hats_range_bytes. False if the bounds or the number of hashes are wrong. */
HATS_MUST_USE bool hats_range_load(hats_range *range, uint64_t begin, uint64_t end,
                                   hats_bytes hashes);

/* Adds `count` leaf hashes, which are run together and are used up. */
void hats_range_add_leaves(hats_range *range, hats_cpu cpu, uint8_t *leaves, size_t count);

/* `next` begins where `range` ends. */
void hats_range_join(hats_range *range, const hats_range *next);

/* Of a range that begins at 0. */
void hats_range_root(const hats_range *range, uint8_t root[HATS_HASH_SIZE]);

typedef struct {
    size_t count;
    uint8_t hashes[HATS_PROOF_MAX_HASHES][HATS_HASH_SIZE];
} hats_consistency_proof;

/* Proves that the tree `old`, which begins at 0, is the start of the tree that `added` makes of it.
 * The proof is empty if either is. */
void hats_consistency_prove(const hats_range *old, const hats_range *added,
                            hats_consistency_proof *proof);

/* The empty tree is the start of any tree, by an empty proof, and `old_root` is then not read. */
HATS_MUST_USE bool hats_consistency_holds(const hats_consistency_proof *proof, uint64_t old_size,
                                          const uint8_t old_root[HATS_HASH_SIZE], uint64_t size,
                                          const uint8_t root[HATS_HASH_SIZE]);

#endif
