/* The checks `versions`, `heads`, `head-hash` and `tombs`, a memory at a time.
 *
 * Matrix's embedder reads a head, waits for its model, and writes the head back, so a change made
 * meanwhile is lost from the head and stays in the journal. A memory that fails is put down to that
 * race only if it passes all four checks once such changes, just before an embed, are left out. */
#include "audit.h"

#include <inttypes.h>

enum {
    RACE_SECONDS = 600,
    RACE_ENTRIES = 16, /* that one embed can be supposed to have overwritten */
    RACE_EMBEDS = 4, /* of a memory's latest, that are tried for a lost change of the head alone */
};

static uint64_t seq_of(const hats_cortex_entry *entry) {
    return hats_load_be(entry->pair->name.data, 8);
}

static bool writes_version(const hats_cortex_entry *entry) {
    return entry->kind == HATS_ENTRY_WRITE || entry->kind == HATS_ENTRY_UPDATE;
}

static void check_version_hash(hats_cortex_audit *audit, const hats_cortex_pair *pair,
                               const hats_cbor_span_map *version, const uint8_t *in_journal) {
    static const char prefix[] = "matrix.cortex.memory.v1";
    static const uint8_t zeros[HATS_HASH_SIZE] = {0};
    const uint8_t type = (uint8_t)version->at[HATS_VERSION_TYPE].number;
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, prefix, sizeof prefix - 1);
    hats_sha256_update(&state, &type, 1);
    hats_sha256_update(&state, pair->value.data, pair->value.size - sizeof zeros);
    hats_sha256_update(&state, zeros, sizeof zeros);
    hats_sha256_final(&state, hash);
    hats_cortex_audit_fail_hash(audit, HATS_CHECK_VERSIONS, pair, in_journal, hash,
                                "does not have the hash that the journal records: it was altered");
    hats_cortex_audit_fail_hash(audit, HATS_CHECK_VERSIONS, pair, in_journal,
                                version->at[HATS_VERSION_HASH].content.data,
                                "states another hash than the journal does");
}

static bool is_time(const hats_cbor_span *time, const hats_cortex_entry *entry) {
    return time->type != HATS_SPAN_NULL && hats_cbor_span_integer(time) == entry->seconds;
}

static void check_version(hats_cortex_audit *audit, const hats_cortex_entry *entry) {
    const hats_cortex_key key = hats_cortex_version_key(entry->name.data, entry->version);
    hats_cortex_pair *pair = hats_cortex_find(&audit->store, hats_cortex_key_bytes(&key));
    if (pair == NULL) {
        hats_cortex_audit_fail(audit, HATS_CHECK_VERSIONS, entry->pair,
                               "wrote %s, which is missing",
                               hats_cortex_describe(hats_cortex_key_bytes(&key)).text);
        return;
    }
    pair->is_accounted_for = true;
    hats_cbor_span_map version;
    if (!hats_cortex_decode(pair, &version)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_VERSIONS, pair, "cannot be decoded");
        return;
    }
    const hats_cbor_span_map payload = hats_entry_payload(entry);
    const hats_cbor_span *at = version.at;
    const char *differing = !hats_bytes_equal(at[HATS_VERSION_ID].content, entry->name) ? "id"
                            : at[HATS_VERSION_NUMBER].number != entry->version          ? "number"
                            : at[HATS_VERSION_TYPE].number != payload.at[3].number      ? "type"
                            : !is_time(&at[HATS_VERSION_CREATED], entry)                ? "time"
                            : !hats_bytes_equal(at[HATS_VERSION_AUTHOR].content, entry->author)
                                ? "author"
                                : NULL;
    if (differing != NULL) {
        hats_cortex_audit_fail(audit, HATS_CHECK_VERSIONS, pair,
                               "has another %s than entry %" PRIu64, differing, seq_of(entry));
    }
    check_version_hash(audit, pair, &version, payload.at[4].content.data);
}

static void check_versions(hats_cortex_audit *audit, const hats_cortex_subject *memory) {
    uint64_t latest = 0;
    for (size_t i = 0; i < memory->count; i++) {
        const hats_cortex_entry *entry = memory->entries[i];
        if (entry->is_lost || (latest > 0 && !writes_version(entry))) {
            continue;
        }
        if (!writes_version(entry) || entry->version != latest + 1 ||
            (entry->kind == HATS_ENTRY_WRITE) != (latest == 0)) {
            hats_cortex_audit_fail(audit, HATS_CHECK_VERSIONS, entry->pair,
                                   "is out of turn: %s needs its version %" PRIu64 " next",
                                   hats_cortex_describe_memory(entry->name.data).text, latest + 1);
        }
        latest = writes_version(entry) ? entry->version : latest;
    }
    /* An update that follows a lost one takes its number, and so its record. */
    uint64_t lowest_later = UINT64_MAX;
    for (size_t i = memory->count; i-- > 0;) {
        const hats_cortex_entry *entry = memory->entries[i];
        if (writes_version(entry) && (!entry->is_lost || entry->version < lowest_later)) {
            check_version(audit, entry);
            lowest_later = entry->version < lowest_later ? entry->version : lowest_later;
        }
    }
}

/* The journal does not record whether an embedding is stale. */
static bool is_same_embedding(const hats_cbor_span *a, const hats_cbor_span *b) {
    hats_cbor_span_map left, right;
    if (!hats_cbor_span_read_record(a->whole, "-utuY", &left) ||
        !hats_cbor_span_read_record(b->whole, "-utuY", &right)) {
        return a->type == HATS_SPAN_ABSENT && b->type == HATS_SPAN_ABSENT;
    }
    return left.at[1].number == right.at[1].number && left.at[3].number == right.at[3].number &&
           hats_bytes_equal(left.at[2].content, right.at[2].content);
}

static void check_head(hats_cortex_audit *audit, const hats_cortex_subject *memory,
                       const hats_cbor_span_map *head, hats_cortex_subject_state state) {
    static const char *const names[HATS_HEAD_KEYS] = {
        [HATS_HEAD_ID] = "id",
        [HATS_HEAD_TYPE] = "type",
        [HATS_HEAD_VERSION] = "current version",
        [HATS_HEAD_TOMBSTONE] = "tombstone",
        [HATS_HEAD_CHANGED] = "time of change",
        [HATS_HEAD_EMBEDDING] = "embedding",
        [HATS_HEAD_FORMS] = "summary",
    };
    hats_cbor_span_map due;
    if (!hats_cbor_span_read_map(hats_cortex_audit_rewound(audit, memory, state), &due)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_HEADS, memory->record,
                               "has no sound latest version to compare its head with");
        return;
    }
    const hats_cbor_span_map written = hats_entry_payload(state.written);
    due.at[HATS_HEAD_ID] = written.at[1];
    due.at[HATS_HEAD_TYPE] = written.at[3];
    for (size_t key = 0; key < HATS_HEAD_KEYS; key++) {
        const bool agrees = key == HATS_HEAD_EMBEDDING
                                ? is_same_embedding(&head->at[key], &due.at[key])
                                : hats_bytes_equal(head->at[key].whole, due.at[key].whole);
        if (names[key] != NULL && !agrees) {
            hats_cortex_audit_fail(audit, HATS_CHECK_HEADS, memory->record,
                                   "has a head whose %s is not what the journal gives", names[key]);
        }
    }
}

/* `state` is as `entry`, an update_head, left it. */
static void check_head_hash(hats_cortex_audit *audit, const hats_cortex_subject *memory,
                            const hats_cortex_entry *entry, hats_cortex_subject_state state) {
    const hats_bytes rewound = hats_cortex_audit_rewound(audit, memory, state);
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256(rewound.data, rewound.size, hash);
    hats_cortex_audit_fail_hash(
        audit, HATS_CHECK_HEAD_HASH, memory->record, hats_entry_payload(entry).at[3].content.data,
        hash, hats_phrase("has not the head that entry %" PRIu64 " gave it", seq_of(entry)).text);
}

static void check_tomb(hats_cortex_audit *audit, const hats_cortex_subject *memory,
                       const hats_cbor_span_map *head, bool has_lost_tombstone) {
    hats_cortex_pair *tomb =
        hats_cortex_find_named(&audit->store, HATS_CORTEX_TOMB, memory->record->name);
    hats_cbor_span_map tombstone;
    const bool is_dead = hats_cbor_span_read_map(head->at[HATS_HEAD_TOMBSTONE].whole, &tombstone);
    if (tomb == NULL) {
        if (is_dead) {
            hats_cortex_audit_fail(audit, HATS_CHECK_TOMBS, memory->record,
                                   "is tombstoned, but has no tomb/ key");
        }
        return;
    }
    tomb->is_accounted_for = true;
    if (is_dead ? !hats_bytes_equal(tomb->value, tombstone.at[1].content) : !has_lost_tombstone) {
        hats_cortex_audit_fail(audit, HATS_CHECK_TOMBS, tomb, "%s",
                               is_dead ? "gives another reason than the head"
                                       : "marks a live memory");
    }
}

static void check_memory(hats_cortex_audit *audit, const hats_cortex_subject *memory) {
    check_versions(audit, memory);
    hats_cbor_span_map head;
    if (memory->record == NULL) {
        hats_cortex_audit_fail(audit, HATS_CHECK_HEADS, memory->entries[0]->pair,
                               "is about %s, which has no head",
                               hats_cortex_describe_memory(memory->entries[0]->name.data).text);
        return;
    }
    if (!hats_cortex_decode(memory->record, &head)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_HEADS, memory->record,
                               "has a head that cannot be decoded");
        return;
    }
    hats_cortex_subject_state state = {0};
    hats_cortex_subject_state at_update_head = {0};
    bool has_lost_tombstone = false;
    for (size_t i = 0; i < memory->count; i++) {
        const hats_cortex_entry *entry = memory->entries[i];
        has_lost_tombstone |= entry->is_lost && entry->kind == HATS_ENTRY_TOMBSTONE;
        if (!entry->is_lost) {
            state = hats_state_after(state, entry);
            at_update_head = entry->kind == HATS_ENTRY_UPDATE_HEAD ? state : at_update_head;
        }
    }
    check_head(audit, memory, &head, state);
    if (at_update_head.changed != NULL) {
        check_head_hash(audit, memory, at_update_head.changed, at_update_head);
    }
    check_tomb(audit, memory, &head, has_lost_tombstone);
}

static bool passes(hats_cortex_audit *audit, const hats_cortex_subject *memory) {
    const uint64_t faults = audit->faults;
    audit->is_trial = true;
    check_memory(audit, memory);
    audit->is_trial = false;
    return audit->faults == faults;
}

/* The entry `back` places before the embed at `place`, if that embed can have overwritten it. */
static hats_cortex_entry *in_race_with(const hats_cortex_subject *memory, size_t place,
                                       size_t back) {
    if (back > place || back > RACE_ENTRIES) {
        return NULL;
    }
    hats_cortex_entry *entry = memory->entries[place - back];
    const bool is_soon = memory->entries[place]->seconds - entry->seconds <= RACE_SECONDS;
    return is_soon && entry->kind != HATS_ENTRY_EMBED && entry->kind != HATS_ENTRY_WRITE ? entry
                                                                                         : NULL;
}

/* An embed names the version that the embedder read, so a lost update shows in the journal. */
static void suppose_lost_updates(const hats_cortex_subject *memory) {
    for (size_t place = 0; place < memory->count; place++) {
        const hats_cortex_entry *embed = memory->entries[place];
        memory->entries[place]->is_lost = false;
        size_t lost = 0;
        const hats_cortex_entry *entry;
        for (size_t back = 1;
             embed->kind == HATS_ENTRY_EMBED && (entry = in_race_with(memory, place, back)) != NULL;
             back++) {
            lost = writes_version(entry) && entry->version == embed->version + 1 ? back : lost;
        }
        for (; lost > 0; lost--) {
            memory->entries[place - lost]->is_lost = true;
        }
    }
}

/* A lost tombstone or update_head shows only in the head, so each possibility is tried. */
static bool race_explains(hats_cortex_audit *audit, const hats_cortex_subject *memory) {
    suppose_lost_updates(memory);
    bool explains = passes(audit, memory);
    size_t embeds = 0;
    for (size_t place = memory->count; !explains && place-- > 0 && embeds < RACE_EMBEDS;) {
        if (memory->entries[place]->kind != HATS_ENTRY_EMBED) {
            continue;
        }
        embeds++;
        suppose_lost_updates(memory);
        hats_cortex_entry *entry;
        for (size_t back = 1; !explains && (entry = in_race_with(memory, place, back)) != NULL &&
                              (entry->is_lost || !writes_version(entry));
             back++) {
            entry->is_lost = true;
            explains = passes(audit, memory);
        }
    }
    return explains;
}

static void report_race(hats_cortex_audit *audit, hats_cortex_subject *memory) {
    size_t place = 0;
    while (place + 1 < memory->count && !memory->entries[place]->is_lost) {
        place++;
    }
    const hats_phrase_text message = hats_phrase(
        "lacks the change of entry %" PRIu64 ", and an embed follows that entry: this is what "
        "Matrix's embedder race leaves, and needs no tampering",
        seq_of(memory->entries[place]));
    memory->is_raced = true;
    audit->raced_checks |= 1U << HATS_CHECK_HEADS;
    hats_cortex_audit_report(audit, memory->record,
                             (hats_finding){.severity = HATS_UNDECIDED,
                                            .code = "MATRIX_EMBEDDER_RACE",
                                            .field = hats_cortex_check_name(HATS_CHECK_HEADS),
                                            .message = message.text});
}

void hats_cortex_audit_memories(hats_cortex_audit *audit) {
    for (size_t i = 0; i < audit->subject_count; i++) {
        hats_cortex_subject *memory = &audit->subjects[i];
        if (memory->entries[0]->class != HATS_CORTEX_HEAD || passes(audit, memory)) {
            continue;
        }
        if (race_explains(audit, memory)) {
            report_race(audit, memory);
            continue;
        }
        for (size_t place = 0; place < memory->count; place++) {
            memory->entries[place]->is_lost = false;
        }
        check_memory(audit, memory);
    }
    hats_cortex_audit_leftovers(audit, HATS_CHECK_VERSIONS, HATS_CORTEX_VERSION,
                                "was written by no journal entry");
    hats_cortex_audit_leftovers(audit, HATS_CHECK_HEADS, HATS_CORTEX_HEAD,
                                "was written by no journal entry");
    hats_cortex_audit_leftovers(audit, HATS_CHECK_TOMBS, HATS_CORTEX_TOMB,
                                "marks no tombstoned head");
}
