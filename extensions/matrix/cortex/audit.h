/* The audit of one store: its journal, sorted by what each entry is about, and the cross-checks
 * between that history and the records. The checks' names are those of docs/guides/matrix.md. */
#ifndef HATS_MATRIX_CORTEX_AUDIT_H
#define HATS_MATRIX_CORTEX_AUDIT_H

#include "extensions/matrix/common.h"
#include "extensions/matrix/store/levels.h"
#include "extensions/matrix/store/records.h"

typedef enum {
    HATS_CHECK_JOURNAL,
    HATS_CHECK_ROOT,
    HATS_CHECK_NODES,
    HATS_CHECK_VERSIONS,
    HATS_CHECK_HEADS,
    HATS_CHECK_HEAD_HASH,
    HATS_CHECK_TOMBS,
    HATS_CHECK_EDGES,
    HATS_CHECK_CHECKPOINTS,
    HATS_CHECK_MANIFESTS,
    HATS_CHECK_INDEXES,
    HATS_CHECK_VECTORS,
    HATS_CHECK_COUNT,
} hats_cortex_check;

/* The last entry of each sort that a memory or an edge has had; NULL where it has had none. */
typedef struct {
    const struct hats_cortex_entry *written; /* write, update or add_edge */
    const struct hats_cortex_entry *changed; /* any but embed */
    const struct hats_cortex_entry *removed; /* tombstone or remove_edge */
    const struct hats_cortex_entry *embedded;
} hats_cortex_subject_state;

typedef struct hats_cortex_entry {
    const hats_cortex_pair *pair;
    hats_cortex_entry_kind kind; /* HATS_ENTRY_OTHER also if it does not decode */
    int64_t seconds;
    hats_bytes author;
    hats_bytes payload;
    uint64_t version; /* that it wrote or embedded */

    /* What it is about: a head, an edge or a checkpoint. The name is empty if it is none. */
    hats_cortex_class class;
    hats_bytes name;
    struct hats_cortex_subject *subject;
    hats_cortex_subject_state before;
    bool is_lost; /* supposed overwritten by the embedder */
} hats_cortex_entry;

typedef struct hats_cortex_subject {
    hats_cortex_entry **entries; /* in the journal's order */
    size_t count;
    hats_cortex_pair *record; /* NULL if the store lacks it */
    bool is_raced;

    /* While rewinding. */
    hats_cortex_subject_state state;
    bool is_inexact;
} hats_cortex_subject;

/* A root from outside, to be sought in the store's past. */
typedef struct {
    uint8_t root[HATS_HASH_SIZE];
    enum {
        HATS_CLAIM_RECORDED, /* from --root */
        HATS_CLAIM_COMPILED, /* a run's cortex_snapshot_hash */
        HATS_CLAIM_FINAL,    /* a run's cortex_overall_root */
    } kind;
    bool is_signed;
    hats_bytes intent_id;
    hats_record record;

    /* The best outcome in any store so far. */
    enum {
        HATS_CLAIM_FOREIGN,   /* not found, in a store that has no attest entry for the run */
        HATS_CLAIM_REFUTED,   /* not found, and rewinding was exact */
        HATS_CLAIM_UNSETTLED, /* not found, but rewinding was not exact */
        HATS_CLAIM_OVERTAKEN, /* likewise, and a later root from outside holds */
        HATS_CLAIM_FOUND,
    } outcome;
} hats_root_claim;

typedef struct {
    hats_stage *stage;
    const char *name; /* within an archive; otherwise empty */
    hats_cortex_store store;
    hats_cortex_trees trees;
    bool has_trees;

    hats_cortex_entry *entries;
    size_t entry_count;
    hats_cortex_subject *subjects; /* by class, then name */
    size_t subject_count;

    /* The comparison of the stored nodes. */
    hats_cortex_level level;
    uint32_t level_tree;
    size_t level_place;
    uint64_t nodes_compared;
    uint64_t wrong_nodes[HATS_CORTEX_TREE_COUNT];

    bool is_trial; /* faults are counted and not reported */
    uint64_t faults;
    uint32_t failed_checks; /* a bit for each */
    uint32_t raced_checks;
    int64_t entries_signed; /* that the latest root of each sort covers, or -1 */
    int64_t entries_recorded;

    hats_buffer scratch;
    bool is_out_of_memory;
} hats_cortex_audit;

const char *hats_cortex_check_name(hats_cortex_check check);

/* Reports that `check` fails at `pair`, which may be NULL; the message continues its description.
 * A failure of the host needs no passing on, since it ends the run by itself. */
HATS_PRINTF(4, 5)
void hats_cortex_audit_fail(hats_cortex_audit *audit, hats_cortex_check check,
                            const hats_cortex_pair *pair, const char *format, ...);

/* The same for two hashes that differ. */
void hats_cortex_audit_fail_hash(hats_cortex_audit *audit, hats_cortex_check check,
                                 const hats_cortex_pair *pair, const uint8_t *expected,
                                 const uint8_t *actual, const char *message);

/* Reports `finding` about `pair`, whose description is put before its message. */
void hats_cortex_audit_report(const hats_cortex_audit *audit, const hats_cortex_pair *pair,
                              hats_finding finding);

/* Fails `check` at each pair of `class` that is not accounted for. */
void hats_cortex_audit_leftovers(hats_cortex_audit *audit, hats_cortex_check check,
                                 hats_cortex_class class, const char *message);

/* Zeroed memory that lasts as long as the store. NULL, and noted, if there is none. */
HATS_MUST_USE void *hats_cortex_audit_array(hats_cortex_audit *audit, size_t count,
                                            size_t item_size);

/* ---- history.c ---- */

/* The check `journal`. It also sets the entries and the subjects. */
void hats_cortex_audit_journal(hats_cortex_audit *audit);

/* NULL if the journal says nothing of it. */
hats_cortex_subject *hats_cortex_audit_subject(const hats_cortex_audit *audit,
                                               hats_cortex_class class, hats_bytes name);

hats_cortex_subject_state hats_state_after(hats_cortex_subject_state state,
                                           const hats_cortex_entry *entry);

/* The payload of an entry whose kind is known. */
hats_cbor_span_map hats_entry_payload(const hats_cortex_entry *entry);

/* Gives, in the scratch buffer, the record that `state` makes of the subject's present one. It is
 * empty if a version that it needs is missing. */
hats_bytes hats_cortex_audit_rewound(hats_cortex_audit *audit, const hats_cortex_subject *subject,
                                     hats_cortex_subject_state state);

/* ---- The other checks ---- */

void hats_cortex_audit_memories(
    hats_cortex_audit *audit); /* versions, heads, head-hash and tombs */
void hats_cortex_audit_edges(hats_cortex_audit *audit);
void hats_cortex_audit_checkpoints(hats_cortex_audit *audit);
void hats_cortex_audit_indexes(hats_cortex_audit *audit);
void hats_cortex_audit_vectors(hats_cortex_audit *audit);

/* Compares a record of stored nodes; hats_cortex_audit_nodes does the rest of the check `nodes`. */
void hats_cortex_audit_deep_nodes(hats_cortex_audit *audit, uint32_t tree, uint32_t depth,
                                  hats_bytes nodes);
void hats_cortex_audit_nodes(hats_cortex_audit *audit);

/* The check `manifests`, and the search for `claims`, which are sorted by root. */
void hats_cortex_audit_past(hats_cortex_audit *audit, hats_root_claim *claims, size_t count);

#endif
