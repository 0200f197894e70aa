#include "rebuild.h"

#include "levels.h"
#include "pair_list.h"
#include "salience.h"

static bool add_kept(hats_pair_list *list, const hats_cortex_store *store, hats_error *error) {
    for (size_t class = 0; class < HATS_CORTEX_RANGE_NODE; class ++) {
        const hats_cortex_table *table = &store->tables[class];
        for (size_t i = 0; i < table->count; i++) {
            if (!hats_pair_list_add(list, table->pairs[i].key, table->pairs[i].value, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool add_range(hats_pair_list *list, const hats_cortex_trees *trees, hats_error *error) {
    uint8_t count[8];
    hats_store_be(count, trees->entries, sizeof count);
    bool ok =
        trees->entries == 0 || hats_pair_list_add(list, hats_bytes_of(HATS_CORTEX_LEAF_COUNT_KEY),
                                                  (hats_bytes){count, sizeof count}, error);
    for (uint64_t position = 1; ok && position <= hats_mmr_node_count(trees->entries); position++) {
        const hats_cortex_key key = hats_cortex_range_key(position);
        ok = hats_pair_list_add(list, hats_cortex_key_bytes(&key),
                                (hats_bytes){trees->range[position - 1], HATS_HASH_SIZE}, error);
    }
    return ok;
}

static bool add_indexes(hats_pair_list *list, const hats_cortex_store *store, hats_error *error) {
    const hats_cortex_table *heads = &store->tables[HATS_CORTEX_HEAD];
    bool ok = true;
    for (size_t i = 0; ok && i < heads->count; i++) {
        const hats_cortex_key key = hats_cortex_version_key(heads->pairs[i].name.data, 1);
        const hats_cortex_pair *first = hats_cortex_find(store, hats_cortex_key_bytes(&key));
        hats_cbor_span_map head, version;
        if (first == NULL || !hats_cortex_decode(first, &version) ||
            !hats_cortex_decode(&heads->pairs[i], &head)) {
            return hats_fault(error, "a rebuild began despite an obstacle");
        }
        const uint64_t seconds =
            (uint64_t)hats_cbor_span_integer(&version.at[HATS_VERSION_CREATED]);
        ok = hats_cortex_index_keys(&head, seconds * HATS_NANOS_PER_SECOND, hats_pair_list_add,
                                    list, error);
    }
    return ok;
}

/* Hashes come from the leaves up, but keys run from the root down. */
static bool keep_hashes(const hats_cortex_trees *trees, uint32_t tree, hats_arena *arena,
                        uint8_t *hashes[HATS_SMT_DEPTH + 1], hats_error *error) {
    hats_cortex_level level;
    bool ok = hats_cortex_level_start(&level, trees, tree, error);
    for (uint32_t depth = HATS_SMT_DEPTH + 1; ok && depth-- > 0;) {
        if (depth < level.depth) {
            hats_cortex_level_climb(&level);
        }
        hashes[depth] = hats_arena_alloc(arena, (level.count + 1) * HATS_HASH_SIZE);
        ok = hashes[depth] != NULL || hats_out_of_memory(error);
        for (size_t i = 0; ok && i < level.count; i++) {
            memcpy(hashes[depth] + i * HATS_HASH_SIZE, level.nodes[i].hash, HATS_HASH_SIZE);
        }
    }
    hats_cortex_level_free(&level);
    return ok;
}

static bool give_tree(const hats_cortex_trees *trees, uint32_t tree, hats_pair_visitor *visit,
                      void *context, hats_error *error) {
    const hats_smt_leaf *leaves = trees->leaves[tree];
    uint8_t *hashes[HATS_SMT_DEPTH + 1];
    hats_arena arena = {0};
    bool ok = keep_hashes(trees, tree, &arena, hashes, error);
    for (uint32_t depth = 0; ok && depth <= HATS_SMT_DEPTH; depth++) {
        hats_cortex_key key = hats_cortex_level_key(tree, depth);
        uint8_t *path = key.data + key.size;
        key.size += HATS_HASH_SIZE;
        const uint8_t *hash = hashes[depth];
        for (size_t i = 0; ok && i < trees->leaf_count[tree]; i++) {
            if (i == 0 || hats_smt_shared_bits(leaves[i - 1].path, leaves[i].path) < depth) {
                hats_smt_cut_path(leaves[i].path, depth, path);
                ok = visit(context, hats_cortex_key_bytes(&key), (hats_bytes){hash, HATS_HASH_SIZE},
                           error);
                hash += HATS_HASH_SIZE;
            }
        }
    }
    hats_arena_free(&arena);
    return ok;
}

static bool give_listed(const hats_pair_list *list, size_t from, size_t to,
                        hats_pair_visitor *visit, void *context, hats_error *error) {
    bool ok = true;
    for (size_t i = from; ok && i < to; i++) {
        ok = visit(context, list->pairs[i].key, list->pairs[i].value, error);
    }
    return ok;
}

bool hats_cortex_rebuild(const hats_cortex_store *store, const hats_cortex_trees *trees,
                         int64_t now, hats_pair_visitor *visit, void *context, hats_error *error) {
    const char *why;
    const hats_cortex_pair *obstacle = hats_cortex_find_obstacle(store, true, &why);
    if (obstacle != NULL) {
        return hats_fail(error, "%s %s", hats_cortex_describe(obstacle->key).text, why);
    }
    hats_pair_list list = {0};
    bool ok = add_kept(&list, store, error) && add_range(&list, trees, error) &&
              add_indexes(&list, store, error) &&
              hats_salience_rebuild(store, now, hats_pair_list_add, &list, error);
    if (ok) {
        hats_pair_list_sort(&list);
        const size_t before_trees = hats_pair_list_seek(&list, hats_bytes_of("idx/smt/"));
        ok = give_listed(&list, 0, before_trees, visit, context, error) &&
             give_tree(trees, HATS_CORTEX_EDGES, visit, context, error) &&
             give_tree(trees, HATS_CORTEX_MEMORIES, visit, context, error) &&
             give_listed(&list, before_trees, list.count, visit, context, error);
    }
    hats_pair_list_free(&list);
    return ok;
}
