/* The tree is cut into pieces of a few hundred leaves. Threads hash the pieces, and the little that
 * lies above them is hashed last. */
#include "merkle/smt.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "merkle/lift.h"
#include "merkle/pair.h"

#include <stdlib.h>

enum {
    PIECE_MOST = 512,
    PIECE_LEAST = 64, /* fewer would leave vector lanes idle */
    PIECES_PER_JOB = 4,
};

_Static_assert(sizeof(hats_smt_leaf) == 2 * HATS_HASH_SIZE, "a leaf is hashed as it lies");

typedef struct {
    const hats_smt_leaf *leaves;
    size_t count;
    uint32_t depth;
} subtree;

typedef struct {
    subtree tree;
    bool is_hashed;
    uint8_t hash[HATS_HASH_SIZE];
} piece;

typedef struct {
    const hats_smt_rules *rules;
    const hats_smt_options *options;
    size_t piece_size;
    piece *pieces;
    size_t count;
    size_t capacity;
} plan;

/* One level of a full-depth piece. Its nodes are independent, so they are hashed together. */
typedef struct {
    size_t count;
    uint32_t last_fork;                         /* no two leaves part at a greater depth */
    uint16_t leaf[PIECE_MOST];                  /* the first leaf below each node */
    uint16_t shared[PIECE_MOST];                /* the bits that it shares with the node before */
    uint8_t hashes[PIECE_MOST][HATS_HASH_SIZE]; /* by that leaf */
    hats_message messages[PIECE_MOST];
    hats_smt_node nodes[PIECE_MOST];
} level;

void hats_smt_rules_init(hats_smt_rules *rules, hats_smt_shape shape, hats_bytes leaf_prefix,
                         hats_bytes node_prefix, const uint8_t empty_leaf[HATS_HASH_SIZE]) {
    rules->shape = shape;
    rules->leaf_prefix = leaf_prefix;
    rules->node_prefix = node_prefix;
    memcpy(rules->empty[HATS_SMT_DEPTH], empty_leaf, HATS_HASH_SIZE);
    for (uint32_t depth = HATS_SMT_DEPTH; depth > 0; depth--) {
        const uint8_t *below = rules->empty[depth];
        if (shape == HATS_SMT_SHORTCUT) {
            memcpy(rules->empty[depth - 1], below, HATS_HASH_SIZE);
        } else {
            hats_merkle_pair(node_prefix, below, below, rules->empty[depth - 1]);
        }
    }
}

static int compare_paths(const void *a, const void *b) {
    return memcmp(a, b, HATS_HASH_SIZE);
}

void hats_smt_sort(hats_smt_leaf *leaves, size_t count) {
    if (count > 1) {
        qsort(leaves, count, sizeof *leaves, compare_paths);
    }
}

uint32_t hats_smt_shared_bits(const uint8_t a[HATS_HASH_SIZE], const uint8_t b[HATS_HASH_SIZE]) {
    for (uint32_t i = 0; i < HATS_HASH_SIZE; i++) {
        if (a[i] != b[i]) {
            return 8 * i + (uint32_t)__builtin_clz((uint32_t)(a[i] ^ b[i]) << 24);
        }
    }
    return HATS_SMT_DEPTH;
}

void hats_smt_cut_path(const uint8_t path[HATS_HASH_SIZE], uint32_t depth,
                       uint8_t out[HATS_HASH_SIZE]) {
    const uint32_t whole = depth / 8;
    memmove(out, path, HATS_HASH_SIZE);
    if (whole < HATS_HASH_SIZE) {
        out[whole] &= (uint8_t)(0xff00 >> depth % 8);
        memset(out + whole + 1, 0, HATS_HASH_SIZE - whole - 1);
    }
}

size_t hats_smt_left_count(const hats_smt_leaf *leaves, size_t count, uint32_t depth) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (hats_smt_bit(leaves[middle].path, depth)) {
            count = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static void split(subtree tree, subtree *left, subtree *right) {
    const size_t count = hats_smt_left_count(tree.leaves, tree.count, tree.depth);
    *left = (subtree){tree.leaves, count, tree.depth + 1};
    *right = (subtree){tree.leaves + count, tree.count - count, tree.depth + 1};
}

static void visit_top(const plan *work, subtree tree, const uint8_t hash[HATS_HASH_SIZE]) {
    if (work->options->visit != NULL) {
        hats_smt_node node;
        hats_smt_cut_path(tree.leaves[0].path, tree.depth, node.path);
        memcpy(node.hash, hash, HATS_HASH_SIZE);
        work->options->visit(work->options->context, tree.depth, &node, 1);
    }
}

static void hash_with_shortcut(const plan *work, subtree tree, uint8_t hash[HATS_HASH_SIZE]) {
    if (tree.count == 0) {
        memcpy(hash, work->rules->empty[tree.depth], HATS_HASH_SIZE);
        return;
    }
    if (tree.count == 1) {
        hats_merkle_pair(work->rules->leaf_prefix, tree.leaves->path, tree.leaves->value, hash);
    } else {
        subtree left, right;
        uint8_t right_hash[HATS_HASH_SIZE];
        split(tree, &left, &right);
        hash_with_shortcut(work, left, hash);
        hash_with_shortcut(work, right, right_hash);
        hats_merkle_pair(work->rules->node_prefix, hash, right_hash, hash);
    }
    visit_top(work, tree, hash);
}

static void hash_leaves(const plan *work, subtree tree, level *row) {
    row->count = tree.count;
    for (size_t i = 0; i < tree.count; i++) {
        const hats_smt_leaf *leaf = &tree.leaves[i];
        row->leaf[i] = (uint16_t)i;
        row->shared[i] = (uint16_t)(i == 0 ? 0 : hats_smt_shared_bits(leaf[-1].path, leaf->path));
        row->last_fork = row->shared[i] > row->last_fork ? row->shared[i] : row->last_fork;
        row->messages[i] =
            (hats_message){work->rules->leaf_prefix, {(const uint8_t *)leaf, sizeof *leaf}};
    }
    hats_sha256_many(work->options->cpu, row->messages, row->count, (uint8_t *)row->hashes);
}

/* Replaces the nodes at `depth` + 1 by their parents. */
static void climb(const plan *work, subtree tree, uint32_t depth, level *row) {
    hats_smt_lifter lifter;
    hats_smt_lift_start(&lifter, work->rules, work->options->cpu, depth);
    if (depth > row->last_fork) {
        for (size_t leaf = 0; leaf < tree.count; leaf++) {
            hats_smt_lift(&lifter, tree.leaves[leaf].path, row->hashes[leaf]);
        }
        hats_smt_lift_end(&lifter);
        return;
    }
    size_t parents = 0;
    for (size_t i = 0; i < row->count; i++, parents++) {
        const uint16_t leaf = row->leaf[i];
        row->leaf[parents] = leaf;
        row->shared[parents] = row->shared[i];
        if (i + 1 < row->count && row->shared[i + 1] == depth) {
            hats_merkle_pair(work->rules->node_prefix, row->hashes[leaf],
                             row->hashes[row->leaf[++i]], row->hashes[leaf]);
        } else {
            hats_smt_lift(&lifter, tree.leaves[leaf].path, row->hashes[leaf]);
        }
    }
    row->count = parents;
    hats_smt_lift_end(&lifter);
}

static void visit_level(const plan *work, subtree tree, uint32_t depth, level *row) {
    if (work->options->visit == NULL) {
        return;
    }
    for (size_t i = 0; i < row->count; i++) {
        hats_smt_cut_path(tree.leaves[row->leaf[i]].path, depth, row->nodes[i].path);
        memcpy(row->nodes[i].hash, row->hashes[row->leaf[i]], HATS_HASH_SIZE);
    }
    work->options->visit(work->options->context, depth, row->nodes, row->count);
}

static bool hash_every_level(const plan *work, subtree tree, uint8_t hash[HATS_HASH_SIZE]) {
    level *row = calloc(1, sizeof *row);
    if (row == NULL) {
        return false;
    }
    hash_leaves(work, tree, row);
    visit_level(work, tree, HATS_SMT_DEPTH, row);
    for (uint32_t depth = HATS_SMT_DEPTH; depth-- > tree.depth;) {
        climb(work, tree, depth, row);
        visit_level(work, tree, depth, row);
    }
    memcpy(hash, row->hashes[0], HATS_HASH_SIZE);
    free(row);
    return true;
}

static void hash_piece(void *context, size_t index) {
    const plan *work = context;
    piece *part = &work->pieces[index];
    if (work->rules->shape == HATS_SMT_SHORTCUT) {
        hash_with_shortcut(work, part->tree, part->hash);
        part->is_hashed = true;
    } else {
        part->is_hashed = hash_every_level(work, part->tree, part->hash);
    }
}

static bool cut_into_pieces(plan *work, subtree tree) {
    if (tree.count > work->piece_size) {
        subtree left, right;
        split(tree, &left, &right);
        return cut_into_pieces(work, left) && cut_into_pieces(work, right);
    }
    if (tree.count > 0) {
        piece *pieces = hats_grow(work->pieces, &work->capacity, work->count + 1, sizeof *pieces);
        if (pieces == NULL) {
            return false;
        }
        work->pieces = pieces;
        pieces[work->count++] = (piece){.tree = tree};
    }
    return true;
}

/* Walks as cut_into_pieces did, and so meets the pieces in their order. */
static bool join_pieces(const plan *work, subtree tree, size_t *next,
                        uint8_t hash[HATS_HASH_SIZE]) {
    if (tree.count == 0) {
        memcpy(hash, work->rules->empty[tree.depth], HATS_HASH_SIZE);
        return true;
    }
    if (tree.count <= work->piece_size) {
        if (*next >= work->count || !work->pieces[*next].is_hashed) {
            return false;
        }
        memcpy(hash, work->pieces[(*next)++].hash, HATS_HASH_SIZE);
        return true;
    }
    subtree left, right;
    uint8_t right_hash[HATS_HASH_SIZE];
    split(tree, &left, &right);
    if (!join_pieces(work, left, next, hash) || !join_pieces(work, right, next, right_hash)) {
        return false;
    }
    hats_merkle_pair(work->rules->node_prefix, hash, right_hash, hash);
    visit_top(work, tree, hash);
    return true;
}

static size_t piece_size_for(size_t count, uint32_t jobs) {
    const size_t share = jobs > 1 ? count / ((size_t)jobs * PIECES_PER_JOB) : PIECE_MOST;
    return share < PIECE_LEAST ? PIECE_LEAST : share > PIECE_MOST ? PIECE_MOST : share;
}

bool hats_smt_subtree(const hats_smt_rules *rules, const hats_smt_leaf *leaves, size_t count,
                      uint32_t depth, const hats_smt_options *options, uint8_t hash[HATS_HASH_SIZE],
                      hats_error *error) {
    for (size_t i = 1; i < count; i++) {
        if (compare_paths(leaves[i - 1].path, leaves[i].path) >= 0) {
            return hats_fail(error, "the paths of a sparse tree repeat or are out of order");
        }
    }
    const subtree whole = {leaves, count, depth};
    plan work = {rules, options, piece_size_for(count, options->jobs), NULL, 0, 0};
    bool ok = cut_into_pieces(&work, whole);
    if (ok) {
        size_t next = 0;
        hats_parallel_for(options->jobs, work.count, hash_piece, &work);
        ok = join_pieces(&work, whole, &next, hash);
    }
    free(work.pieces);
    return ok || hats_out_of_memory(error);
}

bool hats_smt_root(const hats_smt_rules *rules, const hats_smt_leaf *leaves, size_t count,
                   const hats_smt_options *options, uint8_t root[HATS_HASH_SIZE],
                   hats_error *error) {
    return hats_smt_subtree(rules, leaves, count, 0, options, root, error);
}
