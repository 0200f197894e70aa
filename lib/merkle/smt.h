/* A sparse Merkle tree over 256-bit paths. The root has depth 0, and at depth d, bit d of a path
 * (bit 0 is the top bit of its first byte) picks the child: 0 left, 1 right. */
#ifndef HATS_MERKLE_SMT_H
#define HATS_MERKLE_SMT_H

#include "base/error.h"
#include "crypto/hash.h"

enum {
    HATS_SMT_DEPTH = 256
};

typedef enum {
    /* A subtree with one leaf has that leaf's hash, and every empty one the same hash. */
    HATS_SMT_SHORTCUT,
    /* Leaves lie at depth 256, and an empty subtree is the parent of two empty ones. */
    HATS_SMT_FULL_DEPTH,
} hats_smt_shape;

typedef struct {
    hats_smt_shape shape;
    hats_bytes leaf_prefix; /* leaf = SHA-256(leaf_prefix || path || value) */
    hats_bytes node_prefix; /* parent = SHA-256(node_prefix || left || right) */
    uint8_t empty[HATS_SMT_DEPTH + 1][HATS_HASH_SIZE]; /* an empty subtree's hash, by depth */
} hats_smt_rules;

/* The prefixes are borrowed. `empty_leaf` is the hash of an empty subtree at depth 256. */
void hats_smt_rules_init(hats_smt_rules *rules, hats_smt_shape shape, hats_bytes leaf_prefix,
                         hats_bytes node_prefix, const uint8_t empty_leaf[HATS_HASH_SIZE]);

typedef struct {
    uint8_t path[HATS_HASH_SIZE];
    uint8_t value[HATS_HASH_SIZE]; /* a hash of what is stored there */
} hats_smt_leaf;

typedef struct {
    uint8_t path[HATS_HASH_SIZE]; /* with all but the first `depth` bits cleared */
    uint8_t hash[HATS_HASH_SIZE];
} hats_smt_node;

/* Given every non-empty node at `depth` from the first of `nodes` to the last, in path order.
 * Each node is given once. Calls come in no fixed order, and from `jobs` threads at once. */
typedef void hats_smt_visitor(void *context, uint32_t depth, const hats_smt_node *nodes,
                              size_t count);

/* Zero is the default for every member. None changes the root. */
typedef struct {
    hats_cpu cpu;
    uint32_t jobs;
    hats_smt_visitor *visit;
    void *context;
} hats_smt_options;

void hats_smt_sort(hats_smt_leaf *leaves, size_t count);

/* Fails unless the paths rise strictly. Beyond the leaves it needs about 100 KB a thread and, for
 * paths that are hashes, under a byte a leaf. */
HATS_MUST_USE bool hats_smt_root(const hats_smt_rules *rules, const hats_smt_leaf *leaves,
                                 size_t count, const hats_smt_options *options,
                                 uint8_t root[HATS_HASH_SIZE], hats_error *error);

/* What lies along one path: the siblings down to `depth` (256 in a full-depth tree), and there
 * either nothing or one leaf. Under the shortcut that leaf may be another path's. */
typedef struct {
    uint32_t depth;
    bool has_leaf;
    hats_smt_leaf leaf;
    uint8_t siblings[HATS_SMT_DEPTH][HATS_HASH_SIZE]; /* the one at depth 1 first */
} hats_smt_proof;

/* Costs as much as hats_smt_root, and visits nothing. */
HATS_MUST_USE bool hats_smt_prove(const hats_smt_rules *rules, const hats_smt_leaf *leaves,
                                  size_t count, const hats_smt_options *options,
                                  const uint8_t path[HATS_HASH_SIZE], hats_smt_proof *proof,
                                  hats_error *error);

/* True if the proof shows that the tree holds `value` at `path`, or for NULL, nothing there. */
HATS_MUST_USE bool hats_smt_proof_holds(const hats_smt_rules *rules, const hats_smt_proof *proof,
                                        const uint8_t path[HATS_HASH_SIZE], const uint8_t *value,
                                        const uint8_t root[HATS_HASH_SIZE]);

static inline bool hats_smt_bit(const uint8_t path[HATS_HASH_SIZE], uint32_t depth) {
    return (path[depth / 8] >> (7 - depth % 8) & 1) != 0;
}

/* How many leading bits two paths share, up to 256. */
uint32_t hats_smt_shared_bits(const uint8_t a[HATS_HASH_SIZE], const uint8_t b[HATS_HASH_SIZE]);

/* Writes `path` with all but its first `depth` bits cleared. */
void hats_smt_cut_path(const uint8_t path[HATS_HASH_SIZE], uint32_t depth,
                       uint8_t out[HATS_HASH_SIZE]);

/* Of sorted leaves that share `depth` bits, how many go left there. */
size_t hats_smt_left_count(const hats_smt_leaf *leaves, size_t count, uint32_t depth);

/* hats_smt_root for the subtree at `depth` that holds all of `leaves`. */
HATS_MUST_USE bool hats_smt_subtree(const hats_smt_rules *rules, const hats_smt_leaf *leaves,
                                    size_t count, uint32_t depth, const hats_smt_options *options,
                                    uint8_t hash[HATS_HASH_SIZE], hats_error *error);

#endif
