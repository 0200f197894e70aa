#include "merkle/trie.h"

#include "merkle/pair.h"

typedef struct hats_trie_node {
    struct hats_trie_node *children[2]; /* NULL if empty or not loaded */
    hats_trie_row row;
    bool is_changed;
} node;

/* A node as its parent knows it. */
typedef struct {
    node **node;
    uint8_t *hash;
    uint32_t depth;
} slot;

static slot child_slot(node *parent, uint32_t depth, bool is_right) {
    return (slot){&parent->children[is_right], parent->row.halves[is_right], depth + 1};
}

static void hash_row(const hats_trie *trie, const hats_trie_row *row,
                     uint8_t hash[HATS_HASH_SIZE]) {
    hats_merkle_pair(row->is_leaf ? trie->rules->leaf_prefix : trie->rules->node_prefix,
                     row->halves[0], row->halves[1], hash);
}

/* Leaves `*at.node` NULL only where the subtree is empty. */
static bool load(hats_trie *trie, slot at, const uint8_t path[HATS_HASH_SIZE], hats_error *error) {
    if (*at.node != NULL || memcmp(at.hash, trie->rules->empty[0], HATS_HASH_SIZE) == 0) {
        return true;
    }
    uint8_t position[HATS_SMT_DEPTH] = {0};
    for (uint32_t depth = 0; depth < at.depth; depth++) {
        position[depth] = hats_smt_bit(path, depth) ? '1' : '0';
    }
    hats_trie_row row;
    if (!trie->store.read(trie->store.context, (hats_bytes){position, at.depth}, &row, error)) {
        return false;
    }
    uint8_t hash[HATS_HASH_SIZE];
    hash_row(trie, &row, hash);
    const bool fits = row.is_leaf ? hats_smt_shared_bits(row.halves[0], path) >= at.depth
                                  : at.depth < HATS_SMT_DEPTH;
    if (!fits || memcmp(hash, at.hash, sizeof hash) != 0) {
        return hats_fail(error,
                         "the stored tree node \"%.*s\" is not the one that its parent names",
                         (int)at.depth, (const char *)position);
    }
    *at.node = hats_arena_array(&trie->arena, 1, sizeof(node));
    if (*at.node == NULL) {
        return hats_out_of_memory(error);
    }
    (*at.node)->row = row;
    return true;
}

/* Puts a branch in the place of a leaf, and the leaf below it. */
static bool push_down(hats_trie *trie, slot at, hats_error *error) {
    node *leaf = *at.node;
    node *branch = hats_arena_array(&trie->arena, 1, sizeof *branch);
    if (branch == NULL) {
        return hats_out_of_memory(error);
    }
    const bool is_right = hats_smt_bit(leaf->row.halves[0], at.depth);
    branch->children[is_right] = leaf;
    hash_row(trie, &leaf->row, branch->row.halves[is_right]);
    memcpy(branch->row.halves[!is_right], trie->rules->empty[0], HATS_HASH_SIZE);
    leaf->is_changed = true;
    *at.node = branch;
    return true;
}

static bool set(hats_trie *trie, slot at, const hats_smt_leaf *leaf, hats_error *error) {
    if (!load(trie, at, leaf->path, error)) {
        return false;
    }
    if (*at.node == NULL) {
        *at.node = hats_arena_array(&trie->arena, 1, sizeof(node));
        if (*at.node == NULL) {
            return hats_out_of_memory(error);
        }
        (*at.node)->row.is_leaf = true;
        memcpy((*at.node)->row.halves[0], leaf->path, HATS_HASH_SIZE);
    } else if ((*at.node)->row.is_leaf &&
               memcmp((*at.node)->row.halves[0], leaf->path, HATS_HASH_SIZE) != 0 &&
               !push_down(trie, at, error)) {
        return false;
    }
    node *here = *at.node;
    if (here->row.is_leaf) {
        memcpy(here->row.halves[1], leaf->value, HATS_HASH_SIZE);
    } else if (!set(trie, child_slot(here, at.depth, hats_smt_bit(leaf->path, at.depth)), leaf,
                    error)) {
        return false;
    }
    here->is_changed = true;
    hash_row(trie, &here->row, at.hash);
    return true;
}

bool hats_trie_set(hats_trie *trie, const hats_smt_leaf *leaf, hats_error *error) {
    return set(trie, (slot){&trie->top, trie->root, 0}, leaf, error);
}

bool hats_trie_prove(hats_trie *trie, const uint8_t path[HATS_HASH_SIZE], hats_smt_proof *proof,
                     hats_error *error) {
    for (slot at = {&trie->top, trie->root, 0}; load(trie, at, path, error);) {
        node *here = *at.node;
        if (here == NULL || here->row.is_leaf) {
            proof->depth = at.depth;
            proof->has_leaf = here != NULL;
            if (here != NULL) {
                memcpy(proof->leaf.path, here->row.halves[0], HATS_HASH_SIZE);
                memcpy(proof->leaf.value, here->row.halves[1], HATS_HASH_SIZE);
            }
            return true;
        }
        const bool is_right = hats_smt_bit(path, at.depth);
        memcpy(proof->siblings[at.depth], here->row.halves[!is_right], HATS_HASH_SIZE);
        at = child_slot(here, at.depth, is_right);
    }
    return false;
}

static bool flush(hats_trie *trie, node *here, uint8_t position[HATS_SMT_DEPTH + 1], size_t depth,
                  hats_error *error) {
    if (here == NULL || !here->is_changed) {
        return true;
    }
    here->is_changed = false;
    if (!trie->store.write(trie->store.context, (hats_bytes){position, depth}, &here->row, error)) {
        return false;
    }
    for (size_t side = 0; side < 2; side++) {
        position[depth] = side == 0 ? '0' : '1';
        if (!flush(trie, here->children[side], position, depth + 1, error)) {
            return false;
        }
    }
    return true;
}

bool hats_trie_flush(hats_trie *trie, hats_error *error) {
    uint8_t position[HATS_SMT_DEPTH + 1] = {0};
    return flush(trie, trie->top, position, 0, error);
}

void hats_trie_free(hats_trie *trie) {
    hats_arena_free(&trie->arena);
    trie->top = NULL;
}
