/* The records of a cortex store: their fields, and the index keys that a head gives rise to. */
#ifndef HATS_MATRIX_STORE_RECORDS_H
#define HATS_MATRIX_STORE_RECORDS_H

#include "source.h"
#include "span.h"
#include "store.h"

#define HATS_NANOS_PER_SECOND INT64_C(1000000000)

enum {
    HATS_ENTRY_SEQ = 1,
    HATS_ENTRY_KIND,
    HATS_ENTRY_CREATED,
    HATS_ENTRY_AUTHOR,
    HATS_ENTRY_PAYLOAD
};

enum {
    HATS_HEAD_ID = 1,
    HATS_HEAD_TYPE,
    HATS_HEAD_VERSION,
    HATS_HEAD_ACTOR,
    HATS_HEAD_VISIBILITY,
    HATS_HEAD_IMPORTANCE,
    HATS_HEAD_TAGS,
    HATS_HEAD_TOMBSTONE,
    HATS_HEAD_CHANGED,
    HATS_HEAD_EMBEDDING,
    HATS_HEAD_FORMS,
    HATS_HEAD_FRAMES,
    HATS_HEAD_KEYS
};

enum {
    HATS_VERSION_ID = 1,
    HATS_VERSION_NUMBER,
    HATS_VERSION_TYPE,
    HATS_VERSION_CREATED = 5,
    HATS_VERSION_AUTHOR,
    HATS_VERSION_FORMS = 10,
    HATS_VERSION_HASH = 12
};

/* The kinds of journal entry whose payload something reads. */
typedef enum {
    HATS_ENTRY_WRITE,
    HATS_ENTRY_UPDATE,
    HATS_ENTRY_UPDATE_HEAD,
    HATS_ENTRY_TOMBSTONE,
    HATS_ENTRY_EMBED,
    HATS_ENTRY_ADD_EDGE,
    HATS_ENTRY_REMOVE_EDGE,
    HATS_ENTRY_COMPACT,
    HATS_ENTRY_FIND_LATE,
    HATS_ENTRY_ATTEST,
    HATS_ENTRY_LEARN_WEIGHTS,
    HATS_ENTRY_OTHER,
} hats_cortex_entry_kind;

hats_cortex_entry_kind hats_cortex_entry_kind_of(hats_bytes name);

/* Reads an entry, head, version, edge, manifest or vector. False, with every field absent, if its
 * key or its value is not of the shape that Matrix writes. */
HATS_MUST_USE bool hats_cortex_decode(const hats_cortex_pair *pair, hats_cbor_span_map *record);

/* Reads a payload. A tombstone's, which is a bare id, becomes field 1 as in the others. */
HATS_MUST_USE bool hats_cortex_decode_payload(hats_cortex_entry_kind kind, hats_bytes payload,
                                              hats_cbor_span_map *fields);

/* Gives `visit` each key of the four plain indexes for a decoded head, with an empty value. */
HATS_MUST_USE bool hats_cortex_index_keys(const hats_cbor_span_map *head, uint64_t created,
                                          hats_pair_visitor *visit, void *context,
                                          hats_error *error);

/* What would stop Matrix's own rebuild: a gap in the journal, a missing first version, or a record
 * that does not decode. Returns the pair and says in `*why` what is wrong with it; NULL if none.
 * `has_versions` is false for a store from hats_cortex_scan_roots, which has only their keys. */
const hats_cortex_pair *hats_cortex_find_obstacle(const hats_cortex_store *store, bool has_versions,
                                                  const char **why);

#endif
