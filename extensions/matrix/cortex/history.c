/* What the journal says of each memory, edge and checkpoint, and the records that follow from it.
 */
#include "audit.h"

#include "canon/cbor.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    EDGE_TYPE = 1,
    EDGE_SOURCE,
    EDGE_TARGET,
    EDGE_CREATED,
    EDGE_AUTHOR,
    EDGE_WEIGHT,
    EDGE_IS_REMOVED,
    EDGE_REMOVED_AT,
    EDGE_REASON,
    EDGE_REMOVED_BY,
    EDGE_DATA,
    EDGE_KEYS
};

hats_cbor_span_map hats_entry_payload(const hats_cortex_entry *entry) {
    hats_cbor_span_map fields;
    if (!hats_cortex_decode_payload(entry->kind, entry->payload, &fields)) {
        memset(&fields, 0, sizeof fields);
    }
    return fields;
}

static void name_subject(hats_cortex_audit *audit, hats_cortex_entry *entry,
                         const hats_cbor_span_map *payload) {
    const hats_cbor_span *at = payload->at;
    if (entry->kind <= HATS_ENTRY_EMBED) {
        entry->class = HATS_CORTEX_HEAD;
        entry->name = at[1].content;
        entry->version = at[entry->kind == HATS_ENTRY_EMBED ? 6 : 2].number;
        return;
    }
    hats_buffer *name = &audit->scratch;
    hats_buffer_truncate(name, 0);
    if (entry->kind == HATS_ENTRY_COMPACT) {
        entry->class = HATS_CORTEX_CHECKPOINT;
        for (size_t key = 1; key <= 2; key++) {
            hats_buffer_append_text(name, key == 2 ? "/" : "");
            hats_buffer_append_byte(name, (uint8_t)at[key].content.size);
            hats_buffer_append(name, at[key].content.data, at[key].content.size);
        }
    } else if (entry->kind == HATS_ENTRY_ADD_EDGE || entry->kind == HATS_ENTRY_REMOVE_EDGE) {
        entry->class = HATS_CORTEX_EDGE;
        hats_buffer_append(name, at[EDGE_SOURCE].content.data, HATS_CORTEX_ID_SIZE);
        hats_buffer_append_byte(name, (uint8_t)at[EDGE_TYPE].number);
        hats_buffer_append(name, at[EDGE_TARGET].content.data, HATS_CORTEX_ID_SIZE);
    }
    uint8_t *copy = name->size > 0 ? hats_cortex_audit_array(audit, name->size, 1) : NULL;
    if (copy != NULL) {
        entry->name = (hats_bytes){memcpy(copy, name->data, name->size), name->size};
    }
}

/* `*next_seq` is the number that the entry should have. */
static void read_entry(hats_cortex_audit *audit, hats_cortex_entry *entry, uint64_t *next_seq) {
    hats_cbor_span_map record, payload;
    const uint64_t expected = (*next_seq)++;
    entry->kind = HATS_ENTRY_OTHER;
    if (!hats_cortex_decode(entry->pair, &record)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, entry->pair, "cannot be decoded");
        return;
    }
    const uint64_t seq = hats_load_be(entry->pair->name.data, 8);
    *next_seq = seq + 1;
    if (seq != expected) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, entry->pair,
                               "follows a gap: entry %" PRIu64 " is missing", expected);
    }
    if (record.at[HATS_ENTRY_SEQ].number != seq) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, entry->pair,
                               "calls itself entry %" PRIu64, record.at[HATS_ENTRY_SEQ].number);
    }
    const int64_t nanos = hats_cbor_span_integer(&record.at[HATS_ENTRY_CREATED]);
    entry->seconds = nanos / HATS_NANOS_PER_SECOND - (nanos % HATS_NANOS_PER_SECOND < 0);
    entry->author = record.at[HATS_ENTRY_AUTHOR].content;
    entry->payload = record.at[HATS_ENTRY_PAYLOAD].content;
    const hats_cortex_entry_kind kind =
        hats_cortex_entry_kind_of(record.at[HATS_ENTRY_KIND].content);
    if (!hats_cortex_decode_payload(kind, entry->payload, &payload)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, entry->pair,
                               "has a payload that does not fit its kind");
        return;
    }
    entry->kind = kind;
    name_subject(audit, entry, &payload);
}

static void check_learning(hats_cortex_audit *audit, size_t place) {
    const hats_cortex_entry *entry = &audit->entries[place];
    if (entry->kind == HATS_ENTRY_ATTEST &&
        (place + 1 == audit->entry_count || entry[1].kind != HATS_ENTRY_LEARN_WEIGHTS)) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, entry->pair,
                               "is an attest that no learn_weights follows");
    }
    if (entry->kind == HATS_ENTRY_LEARN_WEIGHTS &&
        (place == 0 || entry[-1].kind != HATS_ENTRY_ATTEST ||
         hats_entry_payload(entry).at[1].number != hats_load_be(entry[-1].pair->name.data, 8))) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, entry->pair,
                               "is a learn_weights that does not follow the attest that it names");
    }
}

static int by_subject(const hats_cortex_entry *a, const hats_cortex_entry *b) {
    return a->class != b->class ? (int)a->class - (int)b->class
                                : hats_bytes_compare(a->name, b->name);
}

static int by_subject_then_place(const void *left, const void *right) {
    const hats_cortex_entry *a = *(hats_cortex_entry *const *)left;
    const hats_cortex_entry *b = *(hats_cortex_entry *const *)right;
    const int order = by_subject(a, b);
    return order != 0 ? order : (a > b) - (a < b);
}

hats_cortex_subject_state hats_state_after(hats_cortex_subject_state state,
                                           const hats_cortex_entry *entry) {
    if (entry->kind == HATS_ENTRY_EMBED) {
        state.embedded = entry;
        return state;
    }
    state.changed = entry;
    if (entry->kind == HATS_ENTRY_TOMBSTONE || entry->kind == HATS_ENTRY_REMOVE_EDGE) {
        state.removed = entry;
    } else if (entry->kind != HATS_ENTRY_UPDATE_HEAD) {
        state.written = entry;
        state.removed = entry->kind == HATS_ENTRY_ADD_EDGE ? NULL : state.removed;
    }
    return state;
}

static void gather_subjects(hats_cortex_audit *audit) {
    hats_cortex_entry **sorted = hats_cortex_audit_array(audit, audit->entry_count, sizeof *sorted);
    audit->subjects = hats_cortex_audit_array(audit, audit->entry_count, sizeof *audit->subjects);
    if (sorted == NULL || audit->subjects == NULL) {
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < audit->entry_count; i++) {
        sorted[count] = &audit->entries[i];
        count += audit->entries[i].name.size > 0;
    }
    qsort(sorted, count, sizeof *sorted, by_subject_then_place);
    for (size_t i = 0; i < count; i++) {
        hats_cortex_entry *entry = sorted[i];
        if (i == 0 || by_subject(sorted[i - 1], entry) != 0) {
            hats_cortex_pair *record =
                hats_cortex_find_named(&audit->store, entry->class, entry->name);
            audit->subjects[audit->subject_count++] =
                (hats_cortex_subject){.entries = &sorted[i], .record = record};
            if (record != NULL) {
                record->is_accounted_for = true;
            }
        }
        entry->subject = &audit->subjects[audit->subject_count - 1];
        entry->subject->count++;
        entry->before = entry->subject->state;
        entry->subject->state = hats_state_after(entry->before, entry);
    }
}

void hats_cortex_audit_journal(hats_cortex_audit *audit) {
    const hats_cortex_table *journal = &audit->store.tables[HATS_CORTEX_ENTRY];
    audit->entries = hats_cortex_audit_array(audit, journal->count, sizeof *audit->entries);
    if (audit->entries == NULL) {
        return;
    }
    audit->entry_count = journal->count;
    uint64_t next_seq = 0;
    for (size_t i = 0; i < journal->count; i++) {
        audit->entries[i].pair = &journal->pairs[i];
        read_entry(audit, &audit->entries[i], &next_seq);
    }
    for (size_t i = 0; i < journal->count; i++) {
        check_learning(audit, i);
    }
    uint64_t stated;
    if (!hats_cortex_counter(&audit->store, "meta/journal_head", &stated) ||
        stated != journal->count) {
        hats_cortex_audit_fail(audit, HATS_CHECK_JOURNAL, NULL,
                               "has %zu journal entries, but meta/journal_head says %" PRIu64,
                               journal->count, stated);
    }
    gather_subjects(audit);
}

static int against_subject(const void *sought, const void *subject) {
    return by_subject(sought, ((const hats_cortex_subject *)subject)->entries[0]);
}

hats_cortex_subject *hats_cortex_audit_subject(const hats_cortex_audit *audit,
                                               hats_cortex_class class, hats_bytes name) {
    const hats_cortex_entry sought = {.class = class, .name = name};
    return audit->subject_count == 0 ? NULL
                                     : bsearch(&sought, audit->subjects, audit->subject_count,
                                               sizeof *audit->subjects, against_subject);
}

static void write_tombstone(hats_buffer *out, const hats_cbor_span *present,
                            const hats_cortex_entry *entry) {
    hats_cbor_span_map fields;
    const bool has_reason = hats_cbor_span_read_map(present->whole, &fields);
    hats_cbor_map(out, 3);
    hats_cbor_uint(out, 1);
    hats_cbor_sized_text(out, has_reason ? fields.at[1].content : hats_bytes_of(""));
    hats_cbor_uint(out, 2);
    hats_cbor_int(out, entry->seconds);
    hats_cbor_uint(out, 3);
    hats_cbor_sized_text(out, entry->author);
}

static void write_embedding(hats_buffer *out, const hats_cortex_entry *entry) {
    const hats_cbor_span_map payload = hats_entry_payload(entry);
    const hats_bytes fields[] = {
        [1] = payload.at[2].whole, payload.at[3].whole, payload.at[4].whole};
    hats_cbor_span_write_map(out, fields, HATS_COUNT(fields));
}

static void write_head(hats_cortex_audit *audit, const hats_cortex_pair *present,
                       hats_cortex_subject_state state) {
    const hats_cortex_key key = hats_cortex_version_key(present->name.data, state.written->version);
    const hats_cortex_pair *stored = hats_cortex_find(&audit->store, hats_cortex_key_bytes(&key));
    hats_cbor_span_map head, version;
    if (stored == NULL || !hats_cortex_decode(stored, &version) ||
        !hats_cortex_decode(present, &head)) {
        return;
    }
    hats_bytes fields[HATS_HEAD_KEYS];
    for (size_t i = 0; i < HATS_HEAD_KEYS; i++) {
        fields[i] = head.at[i].whole;
    }
    hats_buffer tombstone = {0};
    hats_buffer embedding = {0};
    if (state.removed != NULL) {
        write_tombstone(&tombstone, &head.at[HATS_HEAD_TOMBSTONE], state.removed);
    }
    if (state.embedded != NULL) {
        write_embedding(&embedding, state.embedded);
    }
    hats_cbor_span_scratch changed;
    fields[HATS_HEAD_VERSION] = hats_entry_payload(state.written).at[2].whole;
    fields[HATS_HEAD_TOMBSTONE] = hats_buffer_bytes(&tombstone);
    fields[HATS_HEAD_CHANGED] = hats_cbor_span_encode_integer(&changed, state.changed->seconds);
    fields[HATS_HEAD_EMBEDDING] = hats_buffer_bytes(&embedding);
    fields[HATS_HEAD_FORMS] = version.at[HATS_VERSION_FORMS].whole;
    hats_cbor_span_write_map(&audit->scratch, fields, HATS_HEAD_KEYS);
    audit->is_out_of_memory |= tombstone.failed || embedding.failed;
    hats_buffer_free(&tombstone);
    hats_buffer_free(&embedding);
}

static void write_edge(hats_cortex_audit *audit, const hats_cortex_pair *present,
                       hats_cortex_subject_state state) {
    const hats_cbor_span_map added = hats_entry_payload(state.written);
    hats_cbor_span_map edge;
    hats_cbor_span_scratch times[2];
    hats_buffer author = {0};
    if (state.written->author.size > 0) {
        hats_cbor_sized_text(&author, state.written->author);
    }
    hats_bytes fields[EDGE_KEYS] = {
        [EDGE_TYPE] = added.at[EDGE_TYPE].whole,
        [EDGE_SOURCE] = added.at[EDGE_SOURCE].whole,
        [EDGE_TARGET] = added.at[EDGE_TARGET].whole,
        [EDGE_CREATED] = hats_cbor_span_encode_integer(&times[0], state.written->seconds),
        [EDGE_AUTHOR] = hats_buffer_bytes(&author),
        [EDGE_WEIGHT] = added.at[4].whole,
    };
    if (hats_cortex_decode(present, &edge)) {
        fields[EDGE_DATA] = edge.at[EDGE_DATA].whole;
    }
    if (state.removed != NULL) {
        const hats_cbor_span_map removed = hats_entry_payload(state.removed);
        fields[EDGE_IS_REMOVED] = hats_bytes_of("\xF5");
        fields[EDGE_REMOVED_AT] = hats_cbor_span_encode_integer(&times[1], state.removed->seconds);
        fields[EDGE_REASON] = removed.at[6].whole;
        fields[EDGE_REMOVED_BY] = removed.at[7].whole;
    }
    hats_cbor_span_write_map(&audit->scratch, fields, EDGE_KEYS);
    audit->is_out_of_memory |= author.failed;
    hats_buffer_free(&author);
}

hats_bytes hats_cortex_audit_rewound(hats_cortex_audit *audit, const hats_cortex_subject *subject,
                                     hats_cortex_subject_state state) {
    hats_buffer_truncate(&audit->scratch, 0);
    if (subject->record != NULL && state.written != NULL) {
        (subject->record->class == HATS_CORTEX_HEAD ? write_head
                                                    : write_edge)(audit, subject->record, state);
    }
    return hats_buffer_bytes(&audit->scratch);
}
