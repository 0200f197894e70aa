#include "levels.h"

#include "base/parallel.h"

#include <stdlib.h>

enum {
    BATCH = 256,
    NODES_PER_THREAD = 8192, /* fewer take less time than starting one */
};

static void hash_batch(void *context, size_t index) {
    const hats_cortex_level *level = context;
    const hats_smt_rules *rules = &level->trees->rules;
    const hats_bytes prefix =
        level->depth == HATS_SMT_DEPTH ? rules->leaf_prefix : rules->node_prefix;
    const size_t start = index * BATCH;
    const size_t count = level->count - start < BATCH ? level->count - start : BATCH;
    hats_message messages[BATCH] = {0};
    uint8_t hashes[BATCH][HATS_HASH_SIZE];
    for (size_t i = 0; i < count; i++) {
        messages[i] = (hats_message){
            prefix, {(const uint8_t *)level->children[start + i], sizeof *level->children}};
    }
    hats_sha256_many(level->trees->options.cpu, messages, count, (uint8_t *)hashes);
    for (size_t i = 0; i < count; i++) {
        memcpy(level->nodes[start + i].hash, hashes[i], HATS_HASH_SIZE);
    }
}

static void hash_level(hats_cortex_level *level) {
    const size_t useful = 1 + level->count / NODES_PER_THREAD;
    const uint32_t jobs = level->trees->options.jobs;
    hats_parallel_for(useful < jobs ? (uint32_t)useful : jobs, (level->count + BATCH - 1) / BATCH,
                      hash_batch, level);
}

bool hats_cortex_level_start(hats_cortex_level *level, const hats_cortex_trees *trees,
                             uint32_t tree, hats_error *error) {
    const size_t count = trees->leaf_count[tree];
    *level = (hats_cortex_level){trees, HATS_SMT_DEPTH, calloc(count + 1, sizeof *level->nodes),
                                 count, calloc(count + 1, sizeof *level->children)};
    if (level->nodes == NULL || level->children == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        const hats_smt_leaf *leaf = &trees->leaves[tree][i];
        memcpy(level->nodes[i].path, leaf->path, HATS_HASH_SIZE);
        memcpy(level->children[i][0], leaf->path, HATS_HASH_SIZE);
        memcpy(level->children[i][1], leaf->value, HATS_HASH_SIZE);
    }
    hash_level(level);
    return true;
}

void hats_cortex_level_climb(hats_cortex_level *level) {
    const uint8_t *empty = level->trees->rules.empty[level->depth];
    const uint32_t depth = --level->depth;
    size_t parents = 0;
    for (size_t i = 0; i < level->count; i++) {
        hats_smt_node node = level->nodes[i];
        const bool is_right = hats_smt_bit(node.path, depth);
        node.path[depth / 8] &= (uint8_t) ~(0x80U >> depth % 8);
        if (parents == 0 ||
            memcmp(level->nodes[parents - 1].path, node.path, HATS_HASH_SIZE) != 0) {
            memcpy(level->children[parents][!is_right], empty, HATS_HASH_SIZE);
            level->nodes[parents++] = node;
        }
        memcpy(level->children[parents - 1][is_right], node.hash, HATS_HASH_SIZE);
    }
    level->count = parents;
    hash_level(level);
}

void hats_cortex_level_free(hats_cortex_level *level) {
    free(level->nodes);
    free(level->children);
    *level = (hats_cortex_level){0};
}
