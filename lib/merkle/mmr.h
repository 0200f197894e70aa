/* A Merkle mountain range: an append-only list that is summed up by a few peaks.
 * Leaves arrive already hashed. Stored nodes have positions from 1, in the order in which leaves
 * and parents come to be. With 0x01 as both prefixes, the bag is the tree hash of RFC 9162. */
#ifndef HATS_MERKLE_MMR_H
#define HATS_MERKLE_MMR_H

#include "base/error.h"
#include "crypto/hash.h"

enum {
    HATS_MMR_MAX_HEIGHT = 64
};

typedef struct {
    hats_bytes node_prefix; /* parent = SHA-256(node_prefix || older || newer) */
    hats_bytes bag_prefix;  /* bag = SHA-256(bag_prefix || peak || bag of the newer peaks) */
} hats_mmr_rules;

/* Starts as {.rules = &rules}. A plain value, so a copy keeps the prefix so far. */
typedef struct {
    const hats_mmr_rules *rules;
    uint64_t leaves;                                    /* below 2^63 */
    uint8_t peaks[HATS_MMR_MAX_HEIGHT][HATS_HASH_SIZE]; /* by height, where `leaves` has that bit */
} hats_mmr;

typedef void hats_mmr_visitor(void *context, uint64_t position, const uint8_t hash[HATS_HASH_SIZE]);

/* `visit`, unless NULL, is told of the leaf and then of each parent that it completes. */
void hats_mmr_append(hats_mmr *range, const uint8_t leaf[HATS_HASH_SIZE], hats_mmr_visitor *visit,
                     void *context);

/* The peaks folded from newest to oldest; 32 zero bytes if there are no leaves. */
void hats_mmr_bag(const hats_mmr *range, uint8_t bag[HATS_HASH_SIZE]);

/* How many nodes a range of that many leaves stores. Leaf i (from 0) is at this of i, plus 1. */
uint64_t hats_mmr_node_count(uint64_t leaves);

/* Wherever the visited nodes were kept. */
typedef struct {
    bool (*read)(void *context, uint64_t position, uint8_t hash[HATS_HASH_SIZE], hats_error *error);
    void *context;
} hats_mmr_store;

/* Makes `range`, whose rules are set, the first `leaves` leaves of the store. */
HATS_MUST_USE bool hats_mmr_load(hats_mmr *range, const hats_mmr_store *store, uint64_t leaves,
                                 hats_error *error);

/* An inclusion proof, nearest the leaf first, as in RFC 9162, 2.1.3. */
typedef struct {
    size_t count;
    uint8_t hashes[HATS_MMR_MAX_HEIGHT][HATS_HASH_SIZE];
} hats_mmr_proof;

/* Proves leaf `index` (from 0) within the first `leaves` leaves of the store. */
HATS_MUST_USE bool hats_mmr_prove(const hats_mmr_rules *rules, const hats_mmr_store *store,
                                  uint64_t index, uint64_t leaves, hats_mmr_proof *proof,
                                  hats_error *error);

HATS_MUST_USE bool hats_mmr_proof_holds(const hats_mmr_rules *rules, const hats_mmr_proof *proof,
                                        const uint8_t leaf[HATS_HASH_SIZE], uint64_t index,
                                        uint64_t leaves, const uint8_t bag[HATS_HASH_SIZE]);

#endif
