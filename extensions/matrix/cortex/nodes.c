/* The check `nodes`: the stored nodes of the three trees against those that the records give. */
#include "audit.h"

#include <inttypes.h>

/* The record whose leaf has `path`, or NULL. It is asked once for a tree. */
static const hats_cortex_pair *record_at(const hats_cortex_audit *audit, uint32_t tree,
                                         const uint8_t *path) {
    const hats_cortex_table *table = &audit->store.tables[hats_cortex_tree_class(tree)];
    for (size_t i = 0; i < table->count; i++) {
        const hats_smt_leaf leaf = hats_cortex_leaf(tree, table->pairs[i].name, hats_bytes_of(""));
        if (memcmp(leaf.path, path, HATS_HASH_SIZE) == 0) {
            return &table->pairs[i];
        }
    }
    return NULL;
}

/* One changed record spoils 257 nodes, so only the first, which is the deepest, is named. */
static void note_wrong_node(hats_cortex_audit *audit, uint32_t tree, uint32_t depth,
                            const uint8_t *path) {
    if (audit->wrong_nodes[tree]++ == 0) {
        hats_cortex_audit_fail(
            audit, HATS_CHECK_NODES, depth == HATS_SMT_DEPTH ? record_at(audit, tree, path) : NULL,
            "does not give the node stored in the %s tree at depth %" PRIu32 ", path %s",
            hats_cortex_tree_name(tree), depth, hats_hex32(path).text);
    }
}

static bool reach_level(hats_cortex_audit *audit, uint32_t tree, uint32_t depth) {
    hats_cortex_level *level = &audit->level;
    hats_error error;
    if (level->trees == NULL || audit->level_tree != tree || level->depth < depth) {
        hats_cortex_level_free(level);
        audit->level_tree = tree;
        audit->level_place = 0;
        audit->is_out_of_memory |= !hats_cortex_level_start(level, &audit->trees, tree, &error);
    }
    for (; !audit->is_out_of_memory && level->depth > depth; audit->level_place = 0) {
        hats_cortex_level_climb(level);
    }
    return !audit->is_out_of_memory;
}

void hats_cortex_audit_deep_nodes(hats_cortex_audit *audit, uint32_t tree, uint32_t depth,
                                  hats_bytes nodes) {
    if (!reach_level(audit, tree, depth)) {
        return;
    }
    const hats_cortex_level *level = &audit->level;
    size_t place = audit->level_place;
    for (hats_bytes node; hats_take(&nodes, sizeof(hats_smt_node), &node);) {
        while (place < level->count &&
               memcmp(level->nodes[place].path, node.data, HATS_HASH_SIZE) < 0) {
            place++;
        }
        if (place < level->count && memcmp(&level->nodes[place], node.data, node.size) == 0) {
            place++;
        } else {
            note_wrong_node(audit, tree, depth, node.data);
        }
        audit->nodes_compared++;
    }
    audit->level_place = place;
}

static void check_stored(hats_cortex_audit *audit, const hats_cortex_key *key, hats_bytes due,
                         bool is_required) {
    hats_cortex_pair *pair = hats_cortex_find(&audit->store, hats_cortex_key_bytes(key));
    if (pair != NULL) {
        pair->is_accounted_for = true;
        audit->nodes_compared++;
        if (!hats_bytes_equal(pair->value, due)) {
            hats_cortex_audit_fail(audit, HATS_CHECK_NODES, pair, "is not what the records give");
        }
    } else if (is_required) {
        hats_cortex_audit_fail(audit, HATS_CHECK_NODES, NULL, "lacks %s",
                               hats_cortex_describe(hats_cortex_key_bytes(key)).text);
    }
}

void hats_cortex_audit_nodes(hats_cortex_audit *audit) {
    const hats_cortex_trees *trees = &audit->trees;
    uint8_t count[8];
    hats_store_be(count, trees->entries, sizeof count);
    hats_cortex_key key = hats_cortex_key_of(HATS_CORTEX_LEAF_COUNT_KEY);
    check_stored(audit, &key, (hats_bytes){count, sizeof count}, trees->entries > 0);
    for (uint64_t position = 1; position <= hats_mmr_node_count(trees->entries); position++) {
        key = hats_cortex_range_key(position);
        check_stored(audit, &key, (hats_bytes){trees->range[position - 1], HATS_HASH_SIZE}, true);
    }
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        key = hats_cortex_root_key(tree);
        check_stored(audit, &key, (hats_bytes){trees->roots.state[tree], HATS_HASH_SIZE}, false);
        if (audit->wrong_nodes[tree] > 1) {
            hats_cortex_audit_fail(audit, HATS_CHECK_NODES, NULL,
                                   "has %" PRIu64
                                   " nodes in the %s tree that its records do not give",
                                   audit->wrong_nodes[tree], hats_cortex_tree_name(tree));
        }
    }
    hats_cortex_audit_leftovers(audit, HATS_CHECK_NODES, HATS_CORTEX_RANGE_NODE,
                                "is no node of the journal's tree");
    hats_cortex_audit_leftovers(audit, HATS_CHECK_NODES, HATS_CORTEX_TREE_NODE,
                                "is no node of a tree");
}
