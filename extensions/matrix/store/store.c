#include "store.h"

#include "base/buffer.h"
#include "base/escape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *start; /* a prefix if it ends with a slash, and otherwise the whole key */
    hats_cortex_class class;
} key_family;

static const key_family families[] = {
    {"j/", HATS_CORTEX_ENTRY},
    {"m/", HATS_CORTEX_HEAD},
    {"mv/", HATS_CORTEX_VERSION},
    {"e/from/", HATS_CORTEX_EDGE},
    {"e/to/", HATS_CORTEX_REVERSE_EDGE},
    {"idx/smt/", HATS_CORTEX_TREE_NODE},
    {"accum/", HATS_CORTEX_RANGE_NODE},
    {"idx/type/", HATS_CORTEX_INDEX},
    {"idx/tag/", HATS_CORTEX_INDEX},
    {"idx/frame/", HATS_CORTEX_INDEX},
    {"idx/actor_obj/", HATS_CORTEX_INDEX},
    {"salience/", HATS_CORTEX_RANKING},
    {"vec/meta/", HATS_CORTEX_VECTOR},
    {"vec/", HATS_CORTEX_RANKING},
    {"tomb/", HATS_CORTEX_TOMB},
    {"snap/", HATS_CORTEX_MANIFEST},
    {"chk/", HATS_CORTEX_CHECKPOINT},
    {"meta/journal_head", HATS_CORTEX_COUNTER},
    {"meta/snapshot_seq", HATS_CORTEX_COUNTER},
    {"meta/goal_state/", HATS_CORTEX_WORKING_STATE},
    {"meta/compile_cache/", HATS_CORTEX_WORKING_STATE},
    {"meta/salience_weights", HATS_CORTEX_RANKING},
    {"meta/embed_cursor", HATS_CORTEX_RANKING},
    {"meta/embed_vertex_next", HATS_CORTEX_RANKING},
    {"meta/embed_model", HATS_CORTEX_RANKING},
};

static hats_cortex_class split(hats_bytes key, hats_bytes *name) {
    *name = key;
    for (size_t i = 0; key.size > 0 && i < HATS_COUNT(families); i++) {
        const char *start = families[i].start;
        if (key.data[0] != (uint8_t)start[0] || !hats_bytes_start_with(key, start)) {
            continue;
        }
        const size_t size = strlen(start);
        if (start[size - 1] == '/' || key.size == size) {
            *name = (hats_bytes){key.data + size, key.size - size};
            return families[i].class;
        }
    }
    return HATS_CORTEX_UNKNOWN;
}

hats_cortex_class hats_cortex_classify(hats_bytes key) {
    hats_bytes name;
    return split(key, &name);
}

const char *hats_cortex_class_name(hats_cortex_class class) {
    static const char *const names[HATS_CORTEX_CLASS_COUNT] = {
        "entry",     "head",       "version", "edge",          "reverse-edge", "tomb",
        "manifest",  "checkpoint", "counter", "working-state", "unknown",      "range-node",
        "tree-node", "index",      "vector",  "ranking"};
    return names[class];
}

hats_cortex_pair *hats_cortex_add(hats_cortex_store *store, hats_bytes key, hats_bytes value,
                                  hats_error *error) {
    hats_bytes name;
    const hats_cortex_class class = split(key, &name);
    hats_cortex_table *table = &store->tables[class];
    if (table->count > 0 && hats_bytes_compare(table->pairs[table->count - 1].key, key) >= 0) {
        (void)hats_fail(error, "%s is out of order in the store", hats_cortex_describe(key).text);
        return NULL;
    }
    hats_cortex_pair *pairs =
        hats_grow(table->pairs, &table->capacity, table->count + 1, sizeof *pairs);
    table->pairs = pairs != NULL ? pairs : table->pairs;
    const uint8_t *own_key = (const uint8_t *)hats_arena_copy(&store->arena, key.data, key.size);
    const uint8_t *own_value =
        (const uint8_t *)hats_arena_copy(&store->arena, value.data, value.size);
    if (pairs == NULL || own_key == NULL || own_value == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    pairs[table->count] = (hats_cortex_pair){.key = {own_key, key.size},
                                             .name = {own_key + key.size - name.size, name.size},
                                             .value = {own_value, value.size},
                                             .class = class};
    return &pairs[table->count++];
}

bool hats_cortex_keep(void *store, hats_bytes key, hats_bytes value, hats_error *error) {
    return hats_cortex_add(store, key, value, error) != NULL;
}

void hats_cortex_free(hats_cortex_store *store) {
    for (size_t i = 0; i < HATS_CORTEX_CLASS_COUNT; i++) {
        free(store->tables[i].pairs);
    }
    hats_arena_free(&store->arena);
    *store = (hats_cortex_store){0};
}

hats_cortex_key hats_cortex_key_of(const char *prefix) {
    hats_cortex_key key = {.size = 0};
    hats_cortex_key_add(&key, prefix, strlen(prefix));
    return key;
}

void hats_cortex_key_add(hats_cortex_key *key, const void *data, size_t size) {
    /* Every key that we build has a fixed width that fits. */
    if (size > sizeof key->data - key->size) {
        abort();
    }
    memcpy(key->data + key->size, data, size);
    key->size += size;
}

void hats_cortex_key_add_number(hats_cortex_key *key, uint64_t number, size_t size) {
    uint8_t bytes[sizeof number];
    hats_store_be(bytes, number, size);
    hats_cortex_key_add(key, bytes, size);
}

hats_cortex_key hats_cortex_version_key(const uint8_t id[HATS_CORTEX_ID_SIZE], uint64_t version) {
    hats_cortex_key key = hats_cortex_key_of("mv/");
    hats_cortex_key_add(&key, id, HATS_CORTEX_ID_SIZE);
    hats_cortex_key_add(&key, "/v/", 3);
    hats_cortex_key_add_number(&key, version, 8);
    return key;
}

static int against_key(const void *key, const void *pair) {
    return hats_bytes_compare(*(const hats_bytes *)key, ((const hats_cortex_pair *)pair)->key);
}

static int against_name(const void *name, const void *pair) {
    return hats_bytes_compare(*(const hats_bytes *)name, ((const hats_cortex_pair *)pair)->name);
}

static hats_cortex_pair *search(const hats_cortex_table *table, hats_bytes sought,
                                int (*compare)(const void *, const void *)) {
    return table->count == 0
               ? NULL
               : bsearch(&sought, table->pairs, table->count, sizeof *table->pairs, compare);
}

hats_cortex_pair *hats_cortex_find(const hats_cortex_store *store, hats_bytes key) {
    return search(&store->tables[hats_cortex_classify(key)], key, against_key);
}

hats_cortex_pair *hats_cortex_find_named(const hats_cortex_store *store, hats_cortex_class class,
                                         hats_bytes name) {
    return search(&store->tables[class], name, against_name);
}

bool hats_cortex_counter(const hats_cortex_store *store, const char *key, uint64_t *count) {
    const hats_cortex_pair *pair = hats_cortex_find(store, hats_bytes_of(key));
    *count = pair != NULL && pair->value.size == 8 ? hats_load_be(pair->value.data, 8) : 0;
    return pair == NULL || pair->value.size == 8;
}

typedef struct {
    char text[27];
} ulid_text;

static ulid_text ulid(const uint8_t id[HATS_CORTEX_ID_SIZE]) {
    ulid_text out = {""};
    uint64_t high = hats_load_be(id, 8);
    uint64_t low = hats_load_be(id + 8, 8);
    for (size_t i = sizeof out.text - 1; i-- > 0; high >>= 5) {
        out.text[i] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[low & 31];
        low = low >> 5 | (high & 31) << 59;
    }
    return out;
}

static HATS_PRINTF(1, 2) hats_cortex_label label(const char *format, ...) {
    hats_cortex_label out;
    va_list list;
    va_start(list, format);
    (void)vsnprintf(out.text, sizeof out.text, format, list);
    va_end(list);
    return out;
}

hats_cortex_label hats_cortex_describe_memory(const uint8_t id[HATS_CORTEX_ID_SIZE]) {
    return label("memory %s", ulid(id).text);
}

hats_cortex_label hats_cortex_describe(hats_bytes key) {
    hats_bytes name;
    const hats_cortex_class class = split(key, &name);
    const char *what = hats_cortex_class_name(class);
    if ((class == HATS_CORTEX_ENTRY || class == HATS_CORTEX_MANIFEST) && name.size == 8) {
        return label("%s %" PRIu64, what, hats_load_be(name.data, 8));
    }
    if (class == HATS_CORTEX_HEAD && name.size == HATS_CORTEX_ID_SIZE) {
        return hats_cortex_describe_memory(name.data);
    }
    if (class == HATS_CORTEX_VERSION && name.size == HATS_CORTEX_ID_SIZE + 11) {
        return label("version %" PRIu64 " of memory %s", hats_load_be(name.data + name.size - 8, 8),
                     ulid(name.data).text);
    }
    if ((class == HATS_CORTEX_EDGE || class == HATS_CORTEX_REVERSE_EDGE) &&
        name.size == HATS_CORTEX_EDGE_KEY_SIZE) {
        const uint8_t *ends[2] = {name.data, name.data + HATS_CORTEX_ID_SIZE + 1};
        const bool is_reverse = class == HATS_CORTEX_REVERSE_EDGE;
        return label("%s of type %u from %s to %s", what, name.data[HATS_CORTEX_ID_SIZE],
                     ulid(ends[is_reverse]).text, ulid(ends[!is_reverse]).text);
    }
    if ((class == HATS_CORTEX_TOMB || class == HATS_CORTEX_VECTOR || class == HATS_CORTEX_INDEX) &&
        name.size >= HATS_CORTEX_ID_SIZE) {
        return label("key %.*s of memory %s", (int)(key.size - name.size), (const char *)key.data,
                     ulid(name.data + name.size - HATS_CORTEX_ID_SIZE).text);
    }
    if (hats_bytes_start_with(key, HATS_CORTEX_RANGE_PREFIX) &&
        key.size == strlen(HATS_CORTEX_RANGE_PREFIX) + 8) {
        return label("journal tree node %" PRIu64, hats_load_be(key.data + key.size - 8, 8));
    }
    return label("key %s", hats_excerpt(key).text);
}
