/* The checks `edges`, `checkpoints`, `indexes` and `vectors`. */
#include "audit.h"

#include "extensions/matrix/store/pair_list.h"

static void check_reverse_edge(hats_cortex_audit *audit, const hats_cortex_pair *edge) {
    hats_cortex_key key = hats_cortex_key_of("e/to/");
    hats_cortex_key_add(&key, edge->name.data + HATS_CORTEX_ID_SIZE + 1, HATS_CORTEX_ID_SIZE);
    hats_cortex_key_add(&key, edge->name.data + HATS_CORTEX_ID_SIZE, 1);
    hats_cortex_key_add(&key, edge->name.data, HATS_CORTEX_ID_SIZE);
    hats_cortex_pair *reverse = hats_cortex_find(&audit->store, hats_cortex_key_bytes(&key));
    if (reverse == NULL) {
        hats_cortex_audit_fail(audit, HATS_CHECK_EDGES, edge, "has no copy under e/to/");
        return;
    }
    reverse->is_accounted_for = true;
    if (!hats_bytes_equal(edge->value, reverse->value)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_EDGES, edge, "differs from its copy under e/to/");
    }
}

void hats_cortex_audit_edges(hats_cortex_audit *audit) {
    for (size_t i = 0; i < audit->subject_count; i++) {
        const hats_cortex_subject *edge = &audit->subjects[i];
        const hats_cortex_entry *first = edge->entries[0];
        if (first->class != HATS_CORTEX_EDGE) {
            continue;
        }
        if (edge->record == NULL) {
            hats_cortex_audit_fail(audit, HATS_CHECK_EDGES, first->pair,
                                   "is about an edge from %s that is missing",
                                   hats_cortex_describe_memory(first->name.data).text);
            continue;
        }
        if (first->kind != HATS_ENTRY_ADD_EDGE ||
            !hats_bytes_equal(edge->record->value,
                              hats_cortex_audit_rewound(audit, edge, edge->state))) {
            hats_cortex_audit_fail(audit, HATS_CHECK_EDGES, edge->record,
                                   "is not the record that the journal gives");
        }
        check_reverse_edge(audit, edge->record);
    }
    hats_cortex_audit_leftovers(audit, HATS_CHECK_EDGES, HATS_CORTEX_EDGE,
                                "was added by no journal entry");
    hats_cortex_audit_leftovers(audit, HATS_CHECK_EDGES, HATS_CORTEX_REVERSE_EDGE,
                                "is the copy of no edge that the journal and e/from/ have");
}

void hats_cortex_audit_checkpoints(hats_cortex_audit *audit) {
    for (size_t i = 0; i < audit->subject_count; i++) {
        const hats_cortex_subject *checkpoint = &audit->subjects[i];
        const hats_cortex_entry *last = checkpoint->entries[checkpoint->count - 1];
        if (last->class != HATS_CORTEX_CHECKPOINT) {
            continue;
        }
        if (checkpoint->record == NULL) {
            hats_cortex_audit_fail(audit, HATS_CHECK_CHECKPOINTS, last->pair,
                                   "made a checkpoint that is missing");
            continue;
        }
        uint8_t hash[HATS_HASH_SIZE];
        hats_sha256(checkpoint->record->value.data, checkpoint->record->value.size, hash);
        hats_cortex_audit_fail_hash(audit, HATS_CHECK_CHECKPOINTS, last->pair,
                                    hats_entry_payload(last).at[6].content.data, hash,
                                    "made a checkpoint that now has another hash");
    }
    hats_cortex_audit_leftovers(audit, HATS_CHECK_CHECKPOINTS, HATS_CORTEX_CHECKPOINT,
                                "was made by no journal entry");
}

/* An index key with its time, which only a rebuild makes predictable, set to zero. Empty if the key
 * has none of the widths that can occur. */
static hats_cortex_key undated(hats_bytes stored) {
    enum {
        TAIL = 8 + HATS_CORTEX_ID_SIZE
    };
    hats_cortex_key key = hats_cortex_key_of("");
    if (stored.size >= strlen("idx/type/") + TAIL && stored.size <= sizeof key.data) {
        hats_cortex_key_add(&key, stored.data, stored.size);
        if (!hats_bytes_start_with(stored, "idx/frame/")) {
            memset(key.data + key.size - TAIL, 0, 8);
        }
    }
    return key;
}

static hats_bytes id_in(hats_bytes key) {
    return (hats_bytes){key.data + key.size - HATS_CORTEX_ID_SIZE, HATS_CORTEX_ID_SIZE};
}

/* A lost update_head leaves its index keys behind; the race has been reported. */
static bool lost_its_indexes(const hats_cortex_audit *audit, hats_bytes key) {
    const hats_cortex_subject *memory =
        key.size > 0 ? hats_cortex_audit_subject(audit, HATS_CORTEX_HEAD, id_in(key)) : NULL;
    return memory != NULL && memory->is_raced;
}

static bool list_index_keys(const hats_cortex_audit *audit, hats_pair_list *due,
                            hats_pair_list *stored) {
    const hats_cortex_table *heads = &audit->store.tables[HATS_CORTEX_HEAD];
    const hats_cortex_table *indexes = &audit->store.tables[HATS_CORTEX_INDEX];
    hats_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < heads->count; i++) {
        hats_cbor_span_map head;
        ok = !hats_cortex_decode(&heads->pairs[i], &head) ||
             hats_cortex_index_keys(&head, 0, hats_pair_list_add, due, &error);
    }
    for (size_t i = 0; ok && i < indexes->count; i++) {
        const hats_cortex_key key = undated(indexes->pairs[i].key);
        ok = hats_pair_list_add(stored, hats_cortex_key_bytes(&key), hats_bytes_of(""), &error);
    }
    hats_pair_list_sort(due);
    hats_pair_list_sort(stored);
    return ok;
}

void hats_cortex_audit_indexes(hats_cortex_audit *audit) {
    const hats_cortex_table *indexes = &audit->store.tables[HATS_CORTEX_INDEX];
    hats_pair_list due = {0};
    hats_pair_list stored = {0};
    audit->is_out_of_memory |= !list_index_keys(audit, &due, &stored);
    for (size_t i = 0; i < indexes->count; i++) {
        const hats_cortex_pair *pair = &indexes->pairs[i];
        const hats_cortex_key key = undated(pair->key);
        if (pair->value.size > 0 || (!hats_pair_list_has(&due, hats_cortex_key_bytes(&key)) &&
                                     !lost_its_indexes(audit, hats_cortex_key_bytes(&key)))) {
            hats_cortex_audit_fail(audit, HATS_CHECK_INDEXES, pair, "does not follow from a head");
        }
    }
    for (size_t i = 0; i < due.count; i++) {
        const hats_bytes key = due.pairs[i].key;
        if (!hats_pair_list_has(&stored, key) && !lost_its_indexes(audit, key)) {
            hats_cortex_audit_fail(audit, HATS_CHECK_INDEXES, NULL, "lacks a %s",
                                   hats_cortex_describe(key).text);
        }
    }
    hats_pair_list_free(&due);
    hats_pair_list_free(&stored);
}

static bool hash_vector(hats_bytes components, uint8_t hash[HATS_HASH_SIZE]) {
    static const char prefix[] = "matrix.cortex.vector.v1";
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, prefix, sizeof prefix - 1);
    for (hats_cbor_span component; hats_cbor_span_take(&components, &component);) {
        uint32_t bits;
        uint8_t bytes[4];
        if (!hats_cbor_span_float32(&component, &bits)) {
            return false;
        }
        hats_store_be(bytes, bits, sizeof bytes);
        hats_sha256_update(&state, bytes, sizeof bytes);
    }
    hats_sha256_final(&state, hash);
    return true;
}

void hats_cortex_audit_vectors(hats_cortex_audit *audit) {
    const hats_cortex_table *vectors = &audit->store.tables[HATS_CORTEX_VECTOR];
    for (size_t i = 0; i < vectors->count; i++) {
        const hats_cortex_pair *pair = &vectors->pairs[i];
        const hats_cortex_subject *memory =
            hats_cortex_audit_subject(audit, HATS_CORTEX_HEAD, pair->name);
        hats_cbor_span_map vector;
        uint8_t hash[HATS_HASH_SIZE];
        if (!hats_cortex_decode(pair, &vector) || !hash_vector(vector.at[4].content, hash)) {
            hats_cortex_audit_fail(audit, HATS_CHECK_VECTORS, pair, "cannot be decoded");
        } else if (memory == NULL || memory->state.embedded == NULL) {
            hats_cortex_audit_fail(audit, HATS_CHECK_VECTORS, pair, "was made by no journal entry");
        } else {
            hats_cortex_audit_fail_hash(audit, HATS_CHECK_VECTORS, pair, vector.at[7].content.data,
                                        hash, "does not have the hash that it states");
            hats_cortex_audit_fail_hash(
                audit, HATS_CHECK_VECTORS, pair,
                hats_entry_payload(memory->state.embedded).at[5].content.data, hash,
                "does not have the hash that the journal records");
        }
    }
}
