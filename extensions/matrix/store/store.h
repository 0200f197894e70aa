/* The keys of a cortex store, Matrix's memory, and a copy of its records in memory. */
#ifndef HATS_MATRIX_STORE_STORE_H
#define HATS_MATRIX_STORE_STORE_H

#include "base/arena.h"
#include "base/error.h"

enum {
    HATS_CORTEX_ID_SIZE = 16,
    HATS_CORTEX_EDGE_KEY_SIZE = 2 * HATS_CORTEX_ID_SIZE + 1,
    HATS_CORTEX_MAX_PAIR = 16 << 20, /* bytes of one key and its value */
};

typedef enum {
    HATS_CORTEX_ENTRY,
    HATS_CORTEX_HEAD,
    HATS_CORTEX_VERSION,
    HATS_CORTEX_EDGE,
    HATS_CORTEX_REVERSE_EDGE,
    HATS_CORTEX_TOMB,
    HATS_CORTEX_MANIFEST,
    HATS_CORTEX_CHECKPOINT,
    HATS_CORTEX_COUNTER,
    HATS_CORTEX_WORKING_STATE,
    HATS_CORTEX_UNKNOWN,
    /* A rebuild drops the rest. */
    HATS_CORTEX_RANGE_NODE,
    HATS_CORTEX_TREE_NODE,
    HATS_CORTEX_INDEX,
    HATS_CORTEX_VECTOR,
    HATS_CORTEX_RANKING,
    HATS_CORTEX_CLASS_COUNT,
} hats_cortex_class;

#define HATS_CORTEX_LEAF_COUNT_KEY "accum/mmr/leafcount"
#define HATS_CORTEX_RANGE_PREFIX "accum/mmr/n/"

hats_cortex_class hats_cortex_classify(hats_bytes key);
const char *hats_cortex_class_name(hats_cortex_class class);

typedef struct {
    hats_bytes key;
    hats_bytes name; /* the key without the prefix of its class */
    hats_bytes value;
    hats_cortex_class class;

    /* For the caller: where the pair came from, and whether a check has accounted for it. */
    uint64_t record_index;
    uint64_t record_id;
    bool is_accounted_for;
} hats_cortex_pair;

typedef struct {
    hats_cortex_pair *pairs; /* in key order */
    size_t count;
    size_t capacity;
} hats_cortex_table;

/* Starts as {0}. */
typedef struct {
    hats_cortex_table tables[HATS_CORTEX_CLASS_COUNT];
    hats_arena arena;
} hats_cortex_store;

/* Copies a pair, whose key must follow the others of its class. The result lasts until the next
 * call, and is NULL on failure. */
HATS_MUST_USE hats_cortex_pair *hats_cortex_add(hats_cortex_store *store, hats_bytes key,
                                                hats_bytes value, hats_error *error);

/* The same as a hats_pair_visitor, for a context that is a store. */
HATS_MUST_USE bool hats_cortex_keep(void *store, hats_bytes key, hats_bytes value,
                                    hats_error *error);
void hats_cortex_free(hats_cortex_store *store);

/* A short key, built in place. */
typedef struct {
    uint8_t data[96];
    size_t size;
} hats_cortex_key;

hats_cortex_key hats_cortex_key_of(const char *prefix);
void hats_cortex_key_add(hats_cortex_key *key, const void *data, size_t size);
void hats_cortex_key_add_number(hats_cortex_key *key, uint64_t number, size_t size);

static inline hats_bytes hats_cortex_key_bytes(const hats_cortex_key *key) {
    return (hats_bytes){key->data, key->size};
}

hats_cortex_key hats_cortex_version_key(const uint8_t id[HATS_CORTEX_ID_SIZE], uint64_t version);

/* Each is NULL if there is no such pair. The second is for a class with one prefix. */
hats_cortex_pair *hats_cortex_find(const hats_cortex_store *store, hats_bytes key);
hats_cortex_pair *hats_cortex_find_named(const hats_cortex_store *store, hats_cortex_class class,
                                         hats_bytes name);

/* A 64-bit counter, which is 0 when absent. False if it has another width. */
HATS_MUST_USE bool hats_cortex_counter(const hats_cortex_store *store, const char *key,
                                       uint64_t *count);

/* What a key stands for, such as "version 2 of memory 01KV56PARWDDJ16RB7MF2ANJQ2", for use within
 * one expression. It is safe to show. */
typedef struct {
    char text[192];
} hats_cortex_label;

hats_cortex_label hats_cortex_describe(hats_bytes key);
hats_cortex_label hats_cortex_describe_memory(const uint8_t id[HATS_CORTEX_ID_SIZE]);

#endif
