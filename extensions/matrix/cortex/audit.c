#include "audit.h"

#include <stdio.h>

static const struct {
    const char *name;
    const char *code;
} checks[HATS_CHECK_COUNT] = {
    {"journal", "MATRIX_JOURNAL_BROKEN"},
    {"root", "MATRIX_ROOT_MISMATCH"},
    {"nodes", "MATRIX_NODE_MISMATCH"},
    {"versions", "MATRIX_VERSION_MISMATCH"},
    {"heads", "MATRIX_HEAD_MISMATCH"},
    {"head-hash", "MATRIX_HEAD_HASH_MISMATCH"},
    {"tombs", "MATRIX_TOMB_MISMATCH"},
    {"edges", "MATRIX_EDGE_MISMATCH"},
    {"checkpoints", "MATRIX_CHECKPOINT_MISMATCH"},
    {"manifests", "MATRIX_MANIFEST_MISMATCH"},
    {"indexes", "MATRIX_INDEX_MISMATCH"},
    {"vectors", "MATRIX_VECTOR_MISMATCH"},
};

const char *hats_cortex_check_name(hats_cortex_check check) {
    return checks[check].name;
}

void hats_cortex_audit_report(const hats_cortex_audit *audit, const hats_cortex_pair *pair,
                              hats_finding finding) {
    hats_cortex_label label = {"the store"};
    hats_record record = {.size = sizeof record, .label = label.text};
    if (pair != NULL) {
        label = hats_cortex_describe(pair->key);
        record.kind = hats_cortex_class_name(pair->class);
        record.id = pair->record_id;
        record.index = pair->record_index;
        finding.record = &record;
        finding.flags = HATS_FINDING_LATE;
    }
    const bool is_named = audit->name[0] != '\0';
    hats_phrase_text message = hats_phrase("%s%s%s%s %s.", is_named ? "In " : "", audit->name,
                                           is_named ? ", " : "", label.text, finding.message);
    message.text[0] = (char)(message.text[0] & ~0x20); /* a letter, made a capital */
    finding.message = message.text;
    (void)hats_report(audit->stage, finding);
}

static void fail(hats_cortex_audit *audit, hats_cortex_check check, const hats_cortex_pair *pair,
                 hats_finding finding) {
    audit->faults++;
    if (audit->is_trial || audit->is_out_of_memory || audit->scratch.failed) {
        return;
    }
    audit->failed_checks |= 1U << check;
    finding.severity = HATS_FAILURE;
    finding.code = checks[check].code;
    finding.field = checks[check].name;
    hats_cortex_audit_report(audit, pair, finding);
}

void hats_cortex_audit_fail(hats_cortex_audit *audit, hats_cortex_check check,
                            const hats_cortex_pair *pair, const char *format, ...) {
    char message[512];
    va_list list;
    va_start(list, format);
    (void)vsnprintf(message, sizeof message, format, list);
    va_end(list);
    fail(audit, check, pair, (hats_finding){.message = message});
}

void hats_cortex_audit_fail_hash(hats_cortex_audit *audit, hats_cortex_check check,
                                 const hats_cortex_pair *pair, const uint8_t *expected,
                                 const uint8_t *actual, const char *message) {
    if (memcmp(expected, actual, HATS_HASH_SIZE) != 0) {
        fail(audit, check, pair,
             (hats_finding){.expected = hats_hex32(expected).text,
                            .actual = hats_hex32(actual).text,
                            .message = message});
    }
}

void hats_cortex_audit_leftovers(hats_cortex_audit *audit, hats_cortex_check check,
                                 hats_cortex_class class, const char *message) {
    const hats_cortex_table *table = &audit->store.tables[class];
    for (size_t i = 0; i < table->count; i++) {
        if (!table->pairs[i].is_accounted_for) {
            hats_cortex_audit_fail(audit, check, &table->pairs[i], "%s", message);
        }
    }
}

void *hats_cortex_audit_array(hats_cortex_audit *audit, size_t count, size_t item_size) {
    void *items = hats_arena_array(&audit->store.arena, count + 1, item_size);
    audit->is_out_of_memory |= items == NULL;
    return items;
}
