#include "records.h"

#include "crypto/hash.h"

enum {
    EVENT_TYPE = 5,
    FRAME_VERB = 1,
    FRAME_KIND,
    FRAME_REF,
};

#define FRAME_SHAPE "-uut"

static const struct {
    const char *name;
    const char *shape;
} payloads[HATS_ENTRY_OTHER] = {
    {"write", "uduuh"},
    {"update", "uduuh"},
    {"update_head", "uduh"},
    {"tombstone", NULL},
    {"embed", "udutuhu"},
    {"add_edge", "uuddF"},
    {"remove_edge", "uuddFyTT"},
    {"compact", "uttuuuh"},
    {"find_late", "uTBIiAA"},
    {"attest", "utuTA"},
    {"learn_weights", "uufYYffffffffff"},
};

static const struct {
    size_t name_size;
    const char *shape;
} records[HATS_CORTEX_CLASS_COUNT] = {
    [HATS_CORTEX_ENTRY] = {8, "-utiBB"},
    [HATS_CORTEX_HEAD] = {HATS_CORTEX_ID_SIZE, "-duutuuAMnMmA"},
    [HATS_CORTEX_VERSION] = {HATS_CORTEX_ID_SIZE + 11, "-duubntNfmmYh"},
    [HATS_CORTEX_EDGE] = {HATS_CORTEX_EDGE_KEY_SIZE, "-uddnTFYNTTB"},
    [HATS_CORTEX_MANIFEST] = {8, "utuuhmhiTTBm"},
    [HATS_CORTEX_VECTOR] = {HATS_CORTEX_ID_SIZE, "-utuaunh"},
};

hats_cortex_entry_kind hats_cortex_entry_kind_of(hats_bytes name) {
    size_t kind = 0;
    while (kind < HATS_ENTRY_OTHER && !hats_bytes_is(name, payloads[kind].name)) {
        kind++;
    }
    return (hats_cortex_entry_kind)kind;
}

static bool has_sound_lists(const hats_cbor_span_map *head) {
    hats_cbor_span item;
    for (hats_bytes rest = head->at[HATS_HEAD_TAGS].content; hats_cbor_span_take(&rest, &item);) {
        if (item.type != HATS_SPAN_TEXT) {
            return false;
        }
    }
    for (hats_bytes rest = head->at[HATS_HEAD_FRAMES].content; hats_cbor_span_take(&rest, &item);) {
        hats_cbor_span_map frame;
        if (!hats_cbor_span_read_record(item.whole, FRAME_SHAPE, &frame)) {
            return false;
        }
    }
    return true;
}

bool hats_cortex_decode(const hats_cortex_pair *pair, hats_cbor_span_map *record) {
    const char *shape = records[pair->class].shape;
    if (shape != NULL && pair->name.size == records[pair->class].name_size &&
        hats_cbor_span_read_record(pair->value, shape, record) &&
        (pair->class != HATS_CORTEX_HEAD || has_sound_lists(record))) {
        return true;
    }
    memset(record, 0, sizeof *record);
    return false;
}

bool hats_cortex_decode_payload(hats_cortex_entry_kind kind, hats_bytes payload,
                                hats_cbor_span_map *fields) {
    if (kind != HATS_ENTRY_OTHER && kind != HATS_ENTRY_TOMBSTONE) {
        return hats_cbor_span_read_record(payload, payloads[kind].shape, fields);
    }
    memset(fields, 0, sizeof *fields);
    fields->at[1].content = payload;
    return kind == HATS_ENTRY_OTHER || payload.size == HATS_CORTEX_ID_SIZE;
}

static void add_hash_of(hats_cortex_key *key, hats_bytes text, size_t size) {
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256(text.data, text.size, hash);
    hats_cortex_key_add(key, hash, size);
}

typedef struct {
    const uint8_t *id;
    uint64_t created;
    hats_pair_visitor *visit;
    void *context;
    hats_error *error;
} indexer;

static bool give(const indexer *to, hats_cortex_key *key, bool is_dated) {
    if (is_dated) {
        hats_cortex_key_add_number(key, to->created, 8);
    }
    hats_cortex_key_add(key, to->id, HATS_CORTEX_ID_SIZE);
    return to->visit(to->context, hats_cortex_key_bytes(key), hats_bytes_of(""), to->error);
}

static bool index_frame(const indexer *to, hats_bytes encoded, bool is_event) {
    hats_cbor_span_map frame;
    if (!hats_cbor_span_read_record(encoded, FRAME_SHAPE, &frame)) {
        return hats_fault(to->error, "a head was indexed without being decoded");
    }
    hats_cortex_key key = hats_cortex_key_of("idx/frame/");
    hats_cortex_key_add_number(&key, frame.at[FRAME_VERB].number, 1);
    hats_cortex_key_add_number(&key, frame.at[FRAME_KIND].number, 1);
    add_hash_of(&key, frame.at[FRAME_REF].content, 16);
    hats_cortex_key event_key = hats_cortex_key_of("idx/actor_obj/");
    hats_cortex_key_add_number(&event_key, frame.at[FRAME_VERB].number, 1);
    add_hash_of(&event_key, frame.at[FRAME_REF].content, 16);
    return give(to, &key, false) && (!is_event || give(to, &event_key, true));
}

bool hats_cortex_index_keys(const hats_cbor_span_map *head, uint64_t created,
                            hats_pair_visitor *visit, void *context, hats_error *error) {
    const indexer to = {head->at[HATS_HEAD_ID].content.data, created, visit, context, error};
    const uint64_t type = head->at[HATS_HEAD_TYPE].number;
    hats_cortex_key key = hats_cortex_key_of("idx/type/");
    hats_cortex_key_add_number(&key, type, 1);
    bool ok = give(&to, &key, true);
    hats_cbor_span item;
    for (hats_bytes rest = head->at[HATS_HEAD_TAGS].content;
         ok && hats_cbor_span_take(&rest, &item);) {
        key = hats_cortex_key_of("idx/tag/");
        add_hash_of(&key, item.content, 8);
        ok = give(&to, &key, true);
    }
    for (hats_bytes rest = head->at[HATS_HEAD_FRAMES].content;
         ok && hats_cbor_span_take(&rest, &item);) {
        ok = index_frame(&to, item.whole, type == EVENT_TYPE);
    }
    return ok;
}

static const char *obstacle_in(const hats_cortex_store *store, const hats_cortex_pair *pair,
                               size_t place, bool has_versions) {
    hats_cbor_span_map record;
    if (!hats_cortex_decode(pair, &record)) {
        return "cannot be decoded";
    }
    if (pair->class == HATS_CORTEX_ENTRY && hats_load_be(pair->name.data, 8) != place) {
        return "follows a gap in the journal";
    }
    if (pair->class != HATS_CORTEX_HEAD) {
        return NULL;
    }
    const hats_cortex_key key = hats_cortex_version_key(pair->name.data, 1);
    const hats_cortex_pair *first = hats_cortex_find(store, hats_cortex_key_bytes(&key));
    return first != NULL && (!has_versions || hats_cortex_decode(first, &record))
               ? NULL
               : "has no version 1 that can be decoded";
}

const hats_cortex_pair *hats_cortex_find_obstacle(const hats_cortex_store *store, bool has_versions,
                                                  const char **why) {
    static const hats_cortex_class inputs[] = {HATS_CORTEX_ENTRY, HATS_CORTEX_HEAD,
                                               HATS_CORTEX_EDGE};
    for (size_t i = 0; i < HATS_COUNT(inputs); i++) {
        const hats_cortex_table *table = &store->tables[inputs[i]];
        for (size_t place = 0; place < table->count; place++) {
            *why = obstacle_in(store, &table->pairs[place], place, has_versions);
            if (*why != NULL) {
                return &table->pairs[place];
            }
        }
    }
    return NULL;
}
