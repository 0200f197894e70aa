#include "merkle/trie.h"

#include "merkle/pair.h"

enum {
    PAGE_LEVELS = 4,
    PAGE_MOST = (2 + 2 * HATS_HASH_SIZE) << PAGE_LEVELS,
};

/* A page lists its nodes from the top, left before right, each as one of these bytes and more. */
enum {
    STORED_EMPTY,
    STORED_LEAF,      /* its path and value */
    STORED_BRANCH,    /* its two children */
    STORED_ELSEWHERE, /* the hash of a branch that starts a page of its own */
};

typedef struct hats_trie_node {
    struct hats_trie_node *children[2]; /* NULL if empty or not loaded */
    bool is_leaf;
    bool is_changed;
    uint8_t halves[2][HATS_HASH_SIZE]; /* the children's hashes, or a leaf's path and value */
} node;

/* A node as its parent knows it. */
typedef struct {
    node **node;
    uint8_t *hash;
    uint32_t depth;
} slot;

static slot child_slot(node *parent, uint32_t depth, bool is_right) {
    return (slot){&parent->children[is_right], parent->halves[is_right], depth + 1};
}

static void hash_node(const hats_trie *trie, const node *here, uint8_t hash[HATS_HASH_SIZE]) {
    hats_merkle_pair(here->is_leaf ? trie->rules->leaf_prefix : trie->rules->node_prefix,
                     here->halves[0], here->halves[1], hash);
}

static bool is_empty(const hats_trie *trie, slot at) {
    return *at.node == NULL && memcmp(at.hash, trie->rules->empty[0], HATS_HASH_SIZE) == 0;
}

static bool take_into(hats_bytes *page, void *out, size_t size, hats_error *error) {
    hats_bytes taken;
    if (!hats_take(page, size, &taken)) {
        return hats_fail(error, "a stored tree node is cut short");
    }
    memcpy(out, taken.data, size);
    return true;
}

/* Fills in the slot, hash included. `end` is the depth at which the page ends. */
static bool parse(hats_trie *trie, hats_bytes *page, slot at, uint32_t end, hats_error *error) {
    uint8_t tag = STORED_EMPTY;
    if (!take_into(page, &tag, 1, error)) {
        return false;
    }
    if (tag == STORED_EMPTY) {
        memcpy(at.hash, trie->rules->empty[0], HATS_HASH_SIZE);
        return true;
    }
    if (tag == STORED_ELSEWHERE && at.depth == end) {
        return take_into(page, at.hash, HATS_HASH_SIZE, error);
    }
    if (tag != STORED_LEAF && (tag != STORED_BRANCH || at.depth >= end || end > HATS_SMT_DEPTH)) {
        return hats_fail(error, "a stored tree node is malformed");
    }
    node *here = *at.node = hats_arena_array(&trie->arena, 1, sizeof *here);
    if (here == NULL) {
        return hats_out_of_memory(error);
    }
    here->is_leaf = tag == STORED_LEAF;
    const bool ok = here->is_leaf
                        ? take_into(page, here->halves, sizeof here->halves, error)
                        : parse(trie, page, child_slot(here, at.depth, false), end, error) &&
                              parse(trie, page, child_slot(here, at.depth, true), end, error);
    hash_node(trie, here, at.hash);
    return ok;
}

static bool load_page(hats_trie *trie, slot at, const uint8_t path[HATS_HASH_SIZE],
                      hats_error *error) {
    uint8_t position[HATS_SMT_DEPTH] = {0}, hash[HATS_HASH_SIZE];
    for (uint32_t depth = 0; depth < at.depth; depth++) {
        position[depth] = hats_smt_bit(path, depth) ? '1' : '0';
    }
    hats_bytes page;
    return trie->store.read(trie->store.context, (hats_bytes){position, at.depth}, &page, error) &&
           parse(trie, &page, (slot){at.node, hash, at.depth}, at.depth + PAGE_LEVELS, error) &&
           ((page.size == 0 && memcmp(hash, at.hash, sizeof hash) == 0) ||
            hats_fail(error, "the stored tree node \"%.*s\" is not the one that its parent names",
                      (int)at.depth, (const char *)position));
}

/* Leaves `*at.node` NULL only where the subtree is empty. */
static bool load(hats_trie *trie, slot at, const uint8_t path[HATS_HASH_SIZE], hats_error *error) {
    if (*at.node == NULL && !is_empty(trie, at) && !load_page(trie, at, path, error)) {
        return false;
    }
    return *at.node == NULL || !(*at.node)->is_leaf ||
           hats_smt_shared_bits((*at.node)->halves[0], path) >= at.depth ||
           hats_fail(error, "a stored tree node is a leaf off its path");
}

/* Puts a branch in the place of a leaf, and the leaf below it. */
static bool push_down(hats_trie *trie, slot at, hats_error *error) {
    node *leaf = *at.node;
    node *branch = hats_arena_array(&trie->arena, 1, sizeof *branch);
    if (branch == NULL) {
        return hats_out_of_memory(error);
    }
    const bool is_right = hats_smt_bit(leaf->halves[0], at.depth);
    branch->children[is_right] = leaf;
    hash_node(trie, leaf, branch->halves[is_right]);
    memcpy(branch->halves[!is_right], trie->rules->empty[0], HATS_HASH_SIZE);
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
        (*at.node)->is_leaf = true;
        memcpy((*at.node)->halves[0], leaf->path, HATS_HASH_SIZE);
    } else if ((*at.node)->is_leaf &&
               memcmp((*at.node)->halves[0], leaf->path, HATS_HASH_SIZE) != 0 &&
               !push_down(trie, at, error)) {
        return false;
    }
    node *here = *at.node;
    if (here->is_leaf) {
        memcpy(here->halves[1], leaf->value, HATS_HASH_SIZE);
    } else if (!set(trie, child_slot(here, at.depth, hats_smt_bit(leaf->path, at.depth)), leaf,
                    error)) {
        return false;
    }
    here->is_changed = true;
    hash_node(trie, here, at.hash);
    return true;
}

bool hats_trie_set(hats_trie *trie, const hats_smt_leaf *leaf, hats_error *error) {
    return set(trie, (slot){&trie->top, trie->root, 0}, leaf, error);
}

bool hats_trie_prove(hats_trie *trie, const uint8_t path[HATS_HASH_SIZE], hats_smt_proof *proof,
                     hats_error *error) {
    for (slot at = {&trie->top, trie->root, 0}; load(trie, at, path, error);) {
        node *here = *at.node;
        if (here == NULL || here->is_leaf) {
            proof->depth = at.depth;
            proof->has_leaf = here != NULL;
            if (here != NULL) {
                memcpy(proof->leaf.path, here->halves[0], HATS_HASH_SIZE);
                memcpy(proof->leaf.value, here->halves[1], HATS_HASH_SIZE);
            }
            return true;
        }
        const bool is_right = hats_smt_bit(path, at.depth);
        memcpy(proof->siblings[at.depth], here->halves[!is_right], HATS_HASH_SIZE);
        at = child_slot(here, at.depth, is_right);
    }
    return false;
}

/* Returns the end of what it wrote. */
static uint8_t *serialise(const hats_trie *trie, slot at, uint32_t end, uint8_t *out) {
    node *here = *at.node;
    if (is_empty(trie, at)) {
        *out++ = STORED_EMPTY;
        return out;
    }
    if (here != NULL && here->is_leaf) {
        *out++ = STORED_LEAF;
        memcpy(out, here->halves, sizeof here->halves);
        return out + sizeof here->halves;
    }
    if (here == NULL || at.depth == end) {
        *out++ = STORED_ELSEWHERE;
        memcpy(out, at.hash, HATS_HASH_SIZE);
        return out + HATS_HASH_SIZE;
    }
    *out++ = STORED_BRANCH;
    out = serialise(trie, child_slot(here, at.depth, false), end, out);
    return serialise(trie, child_slot(here, at.depth, true), end, out);
}

static bool write_page(hats_trie *trie, slot at, const uint8_t *position, hats_error *error) {
    uint8_t page[PAGE_MOST];
    const size_t size = (size_t)(serialise(trie, at, at.depth + PAGE_LEVELS, page) - page);
    return trie->store.write(trie->store.context, (hats_bytes){position, at.depth},
                             (hats_bytes){page, size}, error);
}

static bool flush(hats_trie *trie, slot at, uint8_t position[HATS_SMT_DEPTH + 1],
                  hats_error *error) {
    node *here = *at.node;
    if (here == NULL || !here->is_changed || (here->is_leaf && at.depth > 0)) {
        return true;
    }
    here->is_changed = false;
    bool ok = at.depth % PAGE_LEVELS != 0 || write_page(trie, at, position, error);
    for (size_t side = 0; ok && side < 2; side++) {
        position[at.depth] = side == 0 ? '0' : '1';
        ok = flush(trie, child_slot(here, at.depth, side != 0), position, error);
    }
    return ok;
}

bool hats_trie_flush(hats_trie *trie, hats_error *error) {
    uint8_t position[HATS_SMT_DEPTH + 1] = {0};
    return flush(trie, (slot){&trie->top, trie->root, 0}, position, error);
}

void hats_trie_free(hats_trie *trie) {
    hats_arena_free(&trie->arena);
    trie->top = NULL;
}
