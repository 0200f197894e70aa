#include "roots.h"

#include <stdlib.h>

#define DOMAIN(name) "matrix.cortex.snapshot." name ".v1"
#define BYTES(text) \
    { (const uint8_t *)(text), sizeof(text) - 1 }

enum {
    BATCH = 256
};

static const hats_mmr_rules range_rules = {BYTES(DOMAIN("mmr.node")), BYTES(DOMAIN("mmr.bag"))};
static const hats_bytes entry_prefix = BYTES("matrix.cortex.journal.v1");
static const hats_bytes value_prefix = BYTES(DOMAIN("smt.value"));

static const struct {
    const char *name;
    const char *key_prefix;
    hats_bytes path_prefix;
    hats_cortex_class class;
} namespaces[HATS_CORTEX_TREE_COUNT] = {
    {"edges", "idx/smt/edges/n/", BYTES(DOMAIN("smt.key.edges")), HATS_CORTEX_EDGE},
    {"memories", "idx/smt/memories/n/", BYTES(DOMAIN("smt.key.memories")), HATS_CORTEX_HEAD},
};

const char *hats_cortex_tree_name(uint32_t tree) {
    return namespaces[tree].name;
}

hats_cortex_class hats_cortex_tree_class(uint32_t tree) {
    return namespaces[tree].class;
}

hats_cortex_key hats_cortex_range_key(uint64_t position) {
    hats_cortex_key key = hats_cortex_key_of(HATS_CORTEX_RANGE_PREFIX);
    hats_cortex_key_add_number(&key, position, 8);
    return key;
}

hats_cortex_key hats_cortex_level_key(uint32_t tree, uint32_t depth) {
    hats_cortex_key key = hats_cortex_key_of(namespaces[tree].key_prefix);
    hats_cortex_key_add_number(&key, depth, 2);
    return key;
}

hats_cortex_key hats_cortex_root_key(uint32_t tree) {
    static const uint8_t no_path[HATS_HASH_SIZE] = {0};
    hats_cortex_key key = hats_cortex_level_key(tree, 0);
    hats_cortex_key_add(&key, no_path, sizeof no_path);
    return key;
}

static void hash_parts(hats_bytes head, hats_bytes tail, uint8_t hash[HATS_HASH_SIZE]) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, head.data, head.size);
    hats_sha256_update(&state, tail.data, tail.size);
    hats_sha256_final(&state, hash);
}

void hats_cortex_join_roots(hats_cortex_roots *roots) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, DOMAIN("overall") "\1", sizeof DOMAIN("overall"));
    hats_sha256_update(&state, roots->journal, HATS_HASH_SIZE);
    hats_sha256_update(&state, (const uint8_t[]){0, HATS_CORTEX_TREE_COUNT}, 2);
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        const uint8_t size = (uint8_t)strlen(namespaces[tree].name);
        hats_sha256_update(&state, &size, 1);
        hats_sha256_update(&state, namespaces[tree].name, size);
        hats_sha256_update(&state, roots->state[tree], HATS_HASH_SIZE);
    }
    hats_sha256_final(&state, roots->overall);
}

static void root_of_range(const hats_mmr *range, uint8_t root[HATS_HASH_SIZE]) {
    uint8_t summary[8 + HATS_HASH_SIZE];
    hats_store_be(summary, range->leaves, 8);
    hats_mmr_bag(range, summary + 8);
    hash_parts(hats_bytes_of(DOMAIN("mmr.root")), (hats_bytes){summary, sizeof summary}, root);
}

void hats_cortex_journal_root(const hats_cortex_trees *trees, uint64_t entries,
                              uint8_t root[HATS_HASH_SIZE]) {
    hats_mmr range = {.rules = &range_rules, .leaves = entries};
    for (uint32_t height = 0; entries >> height != 0; height++) {
        if ((entries >> height & 1) != 0) {
            const uint64_t peak = hats_mmr_node_count(entries >> height << height);
            memcpy(range.peaks[height], trees->range[peak - 1], HATS_HASH_SIZE);
        }
    }
    root_of_range(&range, root);
}

hats_smt_leaf hats_cortex_leaf(uint32_t tree, hats_bytes name, hats_bytes value) {
    hats_smt_leaf leaf;
    hash_parts(namespaces[tree].path_prefix, name, leaf.path);
    hash_parts(value_prefix, value, leaf.value);
    return leaf;
}

static void keep_range_node(void *context, uint64_t position, const uint8_t hash[HATS_HASH_SIZE]) {
    const hats_cortex_trees *trees = context;
    memcpy(trees->range[position - 1], hash, HATS_HASH_SIZE);
}

static size_t batch_from(size_t start, size_t count) {
    return count - start < BATCH ? count - start : BATCH;
}

static bool build_range(hats_cortex_trees *trees, const hats_cortex_table *journal) {
    trees->entries = journal->count;
    trees->range = calloc((size_t)hats_mmr_node_count(journal->count) + 1, HATS_HASH_SIZE);
    if (trees->range == NULL) {
        return false;
    }
    hats_mmr range = {.rules = &range_rules};
    for (size_t start = 0; start < journal->count; start += BATCH) {
        const size_t count = batch_from(start, journal->count);
        hats_message messages[BATCH];
        uint8_t leaves[BATCH][HATS_HASH_SIZE];
        for (size_t i = 0; i < count; i++) {
            messages[i] = (hats_message){entry_prefix, journal->pairs[start + i].value};
        }
        hats_sha256_many(trees->options.cpu, messages, count, (uint8_t *)leaves);
        for (size_t i = 0; i < count; i++) {
            hats_mmr_append(&range, leaves[i], keep_range_node, trees);
        }
    }
    root_of_range(&range, trees->roots.journal);
    return true;
}

static bool build_tree(hats_cortex_trees *trees, uint32_t tree, const hats_cortex_table *table,
                       hats_error *error) {
    hats_smt_leaf *leaves = calloc(table->count + 1, sizeof *leaves);
    if (leaves == NULL) {
        return hats_out_of_memory(error);
    }
    trees->leaves[tree] = leaves;
    trees->leaf_count[tree] = table->count;
    for (size_t i = 0; i < table->count; i++) {
        leaves[i] = hats_cortex_leaf(tree, table->pairs[i].name, table->pairs[i].value);
    }
    hats_smt_sort(leaves, table->count);
    return hats_smt_root(&trees->rules, leaves, table->count, &trees->options,
                         trees->roots.state[tree], error);
}

bool hats_cortex_trees_build(hats_cortex_trees *trees, const hats_cortex_store *store, hats_cpu cpu,
                             uint32_t jobs, hats_error *error) {
    *trees = (hats_cortex_trees){.options = {.cpu = cpu, .jobs = jobs}};
    uint8_t empty_leaf[HATS_HASH_SIZE];
    hats_sha256(DOMAIN("smt.empty"), strlen(DOMAIN("smt.empty")), empty_leaf);
    hats_smt_rules_init(&trees->rules, HATS_SMT_FULL_DEPTH, hats_bytes_of(DOMAIN("smt.leaf")),
                        hats_bytes_of(DOMAIN("smt.node")), empty_leaf);
    if (!build_range(trees, &store->tables[HATS_CORTEX_ENTRY])) {
        return hats_out_of_memory(error);
    }
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        if (!build_tree(trees, tree, &store->tables[namespaces[tree].class], error)) {
            return false;
        }
    }
    hats_cortex_join_roots(&trees->roots);
    return true;
}

void hats_cortex_trees_free(hats_cortex_trees *trees) {
    free(trees->range);
    trees->range = NULL;
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        free(trees->leaves[tree]);
        trees->leaves[tree] = NULL;
    }
}

/* Copies the node under `key`, or `fallback` if there is none. */
static bool read_node(const hats_cortex_store *store, const hats_cortex_key *key,
                      const uint8_t *fallback, uint8_t hash[HATS_HASH_SIZE]) {
    const hats_cortex_pair *pair = hats_cortex_find(store, hats_cortex_key_bytes(key));
    if (pair != NULL ? pair->value.size != HATS_HASH_SIZE : fallback == NULL) {
        return false;
    }
    memcpy(hash, pair != NULL ? pair->value.data : fallback, HATS_HASH_SIZE);
    return true;
}

bool hats_cortex_stored_roots(const hats_cortex_store *store, const hats_smt_rules *rules,
                              hats_cortex_roots *roots, hats_cortex_key *unreadable) {
    hats_mmr range = {.rules = &range_rules};
    *unreadable = hats_cortex_key_of(HATS_CORTEX_LEAF_COUNT_KEY);
    if (!hats_cortex_counter(store, HATS_CORTEX_LEAF_COUNT_KEY, &range.leaves) ||
        range.leaves > INT64_MAX) {
        return false;
    }
    for (uint32_t height = 0; range.leaves >> height != 0; height++) {
        *unreadable = hats_cortex_range_key(hats_mmr_node_count(range.leaves >> height << height));
        if ((range.leaves >> height & 1) != 0 &&
            !read_node(store, unreadable, NULL, range.peaks[height])) {
            return false;
        }
    }
    root_of_range(&range, roots->journal);
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        *unreadable = hats_cortex_root_key(tree);
        if (!read_node(store, unreadable, rules->empty[0], roots->state[tree])) {
            return false;
        }
    }
    hats_cortex_join_roots(roots);
    return true;
}
