/* Reading entries and heads, and proving them. The tables only say where to look. */
#include "internal.h"

#include <inttypes.h>

static bool prove_inclusion(hats_journal *journal, uint64_t seq, const uint8_t hash[HATS_HASH_SIZE],
                            hats_mmr_proof *proof, hats_error *error) {
    const hats_journal_roots *roots = &journal->state.roots;
    const hats_mmr_store store = hats_journal_state_log_store(&journal->state);
    return hats_mmr_prove(&hats_journal_log_rules, &store, seq, roots->entries, proof, error) &&
           (hats_mmr_proof_holds(&hats_journal_log_rules, proof, hash, seq, roots->entries,
                                 roots->log) ||
            hats_fail(error, "entry %" PRIu64 " is not the one that the root covers", seq));
}

static bool authenticate(hats_journal *journal, uint64_t seq, hats_bytes envelope,
                         hats_error *error) {
    uint8_t hash[HATS_HASH_SIZE];
    hats_mmr_proof proof;
    hats_journal_entry_hash(envelope, hash);
    return (seq == journal->known_seq && memcmp(hash, journal->known_hash, sizeof hash) == 0) ||
           prove_inclusion(journal, seq, hash, &proof, error);
}

/* Makes the next command check everything, in case the journal has rotted in place. */
static bool distrust(const hats_journal *journal, hats_error *error) {
    hats_journal_stamp_remove(journal);
    hats_journal_distrust(journal, error);
    return false;
}

bool hats_journal_get_entry(hats_journal *journal, uint64_t seq, hats_buffer *envelope,
                            hats_journal_entry *entry, hats_error *error) {
    const uint64_t entries = journal->state.roots.entries;
    if (seq >= entries) {
        return hats_fail(error, "%s has no entry %" PRIu64 "; its last is %" PRIu64,
                         journal->paths.directory, seq, entries - 1);
    }
    const hats_cell key = hats_number_cell(seq);
    uint64_t offset;
    if (!hats_db_get(&journal->state.db, HATS_TABLE_ENTRIES, &key, 1, &offset, 1, NULL, 0, error) ||
        !hats_frames_read(&journal->file, &offset, envelope, error) ||
        !authenticate(journal, seq, hats_buffer_bytes(envelope), error) ||
        !hats_journal_entry_read(hats_buffer_bytes(envelope), entry, error)) {
        return distrust(journal, error);
    }
    if (entry->prev.data != NULL) {
        journal->known_seq = seq - 1;
        memcpy(journal->known_hash, entry->prev.data, HATS_HASH_SIZE);
    }
    return true;
}

/* ---- By label ---- */

typedef struct {
    hats_journal_effects effects;
    const hats_label_range *range;
    bool is_found;
} label_search;

static void match_label(hats_journal_effects *effects, const char *name, hats_bytes value) {
    label_search *search = (label_search *)effects;
    const hats_label_range *range = search->range;
    search->is_found |= value.data != NULL && strcmp(name, range->name) == 0 &&
                        hats_bytes_compare(value, hats_bytes_of(range->least)) >= 0 &&
                        hats_bytes_compare(value, hats_bytes_of(range->most)) <= 0;
}

static void skip_head(hats_journal_effects *effects, const hats_journal_link *link,
                      hats_bytes status) {
    (void)effects;
    (void)link;
    (void)status;
}

static void skip_edge(hats_journal_effects *effects, const hats_journal_link *link) {
    (void)effects;
    (void)link;
}

static bool check_labels(const hats_journal *journal, const hats_journal_entry *entry,
                         const hats_label_range *labels, size_t count, hats_error *error) {
    for (size_t i = 0; i < count; i++) {
        label_search search = {{match_label, skip_head, skip_edge}, &labels[i], false};
        hats_journal_entry_kinds[entry->kind].derive(entry, &search.effects);
        if (!search.is_found) {
            hats_error_set(error, false, 0, 0, "entry %" PRId64 " is indexed under the wrong %s",
                           entry->seq, labels[i].name);
            return distrust(journal, error);
        }
    }
    return true;
}

static bool prepare_search(hats_db *db, const hats_label_range *labels, size_t count,
                           uint64_t limit, sqlite3_stmt **statement, hats_error *error) {
    hats_cell cells[3 * HATS_LABEL_RANGES_MOST + 1];
    hats_buffer sql = {0};
    hats_buffer_append_text(&sql, count == 0 ? "SELECT seq FROM entries" : "");
    for (size_t i = 0; i < count; i++) {
        hats_buffer_printf(&sql,
                           "%sSELECT seq FROM labels WHERE name = ? AND value BETWEEN ? AND ?",
                           i > 0 ? " INTERSECT " : "");
        cells[3 * i] = hats_text_cell(hats_bytes_of(labels[i].name));
        cells[3 * i + 1] = hats_text_cell(hats_bytes_of(labels[i].least));
        cells[3 * i + 2] = hats_text_cell(hats_bytes_of(labels[i].most));
    }
    hats_buffer_append_text(&sql, " ORDER BY seq DESC LIMIT ?");
    cells[3 * count] = hats_number_cell(limit < INT64_MAX ? limit : INT64_MAX);
    const bool ok = (!sql.failed || hats_out_of_memory(error)) &&
                    hats_db_prepare(db, hats_buffer_text(&sql), statement, error) &&
                    hats_db_bind(db, *statement, cells, 3 * count + 1, error);
    hats_buffer_free(&sql);
    return ok;
}

bool hats_journal_find(hats_journal *journal, const hats_label_range *labels, size_t label_count,
                       uint64_t limit, hats_journal_entry_visitor *visit, void *context,
                       hats_error *error) {
    if (label_count > HATS_LABEL_RANGES_MOST) {
        return hats_fault(error, "too many labels to search by");
    }
    hats_db *db = &journal->state.db;
    sqlite3_stmt *rows = NULL;
    hats_buffer envelope = {0};
    bool has_row = false;
    bool ok = prepare_search(db, labels, label_count, limit, &rows, error);
    while (ok && (ok = hats_db_step(db, rows, &has_row, error)) && has_row) {
        hats_journal_entry entry;
        ok = hats_journal_get_entry(journal, (uint64_t)sqlite3_column_int64(rows, 0), &envelope,
                                    &entry, error) &&
             check_labels(journal, &entry, labels, label_count, error) &&
             visit(context, &entry, hats_buffer_bytes(&envelope), error);
    }
    sqlite3_finalize(rows);
    hats_buffer_free(&envelope);
    return ok;
}

/* ---- Heads ---- */

/* `*seq` is HATS_NO_COUNT where there is no such head. */
static bool prove_head(hats_journal *journal, const hats_journal_link *link, hats_smt_proof *proof,
                       int64_t *seq, hats_error *error) {
    uint8_t path[HATS_HASH_SIZE];
    hats_journal_link_path(link, path);
    if (!hats_trie_prove(&journal->state.heads.trie, path, proof, error)) {
        return distrust(journal, error);
    }
    const bool is_found = proof->has_leaf && memcmp(proof->leaf.path, path, sizeof path) == 0;
    *seq =
        is_found ? (int64_t)hats_load_be(proof->leaf.value + HATS_HASH_SIZE - 8, 8) : HATS_NO_COUNT;
    return true;
}

static bool read_run(hats_journal *journal, int64_t seq, hats_buffer *envelope,
                     hats_journal_entry *entry, hats_error *error) {
    return hats_journal_get_entry(journal, (uint64_t)seq, envelope, entry, error) &&
           (entry->kind == HATS_ENTRY_RUN ||
            hats_fail(error, "a head names entry %" PRId64 ", which is no run", seq));
}

bool hats_journal_verified_head(hats_journal *journal, hats_bytes bundle_id,
                                hats_verified_head *head, hats_error *error) {
    const hats_journal_link link = {HATS_HEAD_VERIFIED, bundle_id, {NULL, 0}};
    hats_smt_proof proof;
    *head = (hats_verified_head){.seq = HATS_NO_COUNT};
    if (!prove_head(journal, &link, &proof, &head->seq, error)) {
        return false;
    }
    if (head->seq == HATS_NO_COUNT) {
        return true;
    }
    hats_buffer envelope = {0};
    hats_journal_entry entry = {0};
    const bool ok =
        read_run(journal, head->seq, &envelope, &entry, error) &&
        (entry.as.run.advances.data != NULL ||
         hats_fail(error, "a head names entry %" PRId64 ", which moved none", head->seq));
    if (ok) {
        head->nodes = entry.as.run.nodes_total;
        memcpy(head->content_hash, entry.as.run.content_hash.data, HATS_HASH_SIZE);
    }
    hats_buffer_free(&envelope);
    return ok;
}

/* ---- Proofs ---- */

bool hats_journal_checkpoint(const hats_journal *journal, bool with_state, hats_buffer *out,
                             hats_error *error) {
    const hats_checkpoint checkpoint = {.origin = journal->first.as.open.origin,
                                        .roots = journal->state.roots,
                                        .has_state = with_state};
    return hats_checkpoint_write(&checkpoint, &journal->secret_key, out, error);
}

static bool prove_envelope(hats_journal *journal, uint64_t seq, hats_receipt *receipt,
                           hats_error *error) {
    uint8_t hash[HATS_HASH_SIZE];
    hats_journal_entry_hash(hats_buffer_bytes(&receipt->envelope), hash);
    return prove_inclusion(journal, seq, hash, &receipt->inclusion, error) ||
           distrust(journal, error);
}

bool hats_journal_prove_entry(hats_journal *journal, uint64_t seq, hats_receipt *receipt,
                              hats_error *error) {
    hats_journal_entry entry;
    receipt->claim = HATS_CLAIM_ENTRY;
    return hats_journal_get_entry(journal, seq, &receipt->envelope, &entry, error) &&
           prove_envelope(journal, seq, receipt, error) &&
           hats_journal_checkpoint(journal, false, &receipt->checkpoint, error);
}

bool hats_journal_prove_bundle(hats_journal *journal, hats_bytes bundle_id, hats_receipt *receipt,
                               hats_error *error) {
    const hats_journal_link link = {HATS_HEAD_LATEST, bundle_id, {NULL, 0}};
    int64_t seq = HATS_NO_COUNT;
    if (!prove_head(journal, &link, &receipt->head, &seq, error)) {
        return false;
    }
    receipt->claim = seq == HATS_NO_COUNT ? HATS_CLAIM_NEVER_CHECKED : HATS_CLAIM_LATEST;
    if (seq != HATS_NO_COUNT) {
        hats_journal_entry entry;
        if (!read_run(journal, seq, &receipt->envelope, &entry, error) ||
            !prove_envelope(journal, (uint64_t)seq, receipt, error)) {
            return false;
        }
        bundle_id = entry.as.run.bundle_id;
    }
    hats_buffer_append(&receipt->bundle_id, bundle_id.data, bundle_id.size);
    return (!receipt->bundle_id.failed || hats_out_of_memory(error)) &&
           hats_journal_checkpoint(journal, true, &receipt->checkpoint, error);
}
