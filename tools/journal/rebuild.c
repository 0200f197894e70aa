/* Makes the derived state again from the journal alone, and holds the old one against it. */
#include "base/file.h"
#include "base/hex.h"
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hats_journal *journal;
    const hats_checkpoint *checkpoint;
    hats_rebuild_report *report;
    hats_db kept;
    uint64_t kept_entries;
    uint64_t kept_size;
    bool is_kept_a_prefix;
    bool is_checkpoint_a_prefix;
} survey;

static bool same_hash(const uint8_t *a, const uint8_t *b) {
    return memcmp(a, b, HATS_HASH_SIZE) == 0;
}

/* A failure to read the old state is drift, unless it is our own. */
static bool note_drift(hats_rebuild_report *report, hats_error *error) {
    report->derived = HATS_DERIVED_DRIFTED;
    if (report->drift.is_fault) {
        *error = report->drift;
    }
    return !report->drift.is_fault;
}

static bool open_kept(survey *work, hats_error *error) {
    const hats_journal_paths *paths = &work->journal->paths;
    hats_rebuild_report *report = work->report;
    report->derived = HATS_DERIVED_MISSING;
    if (access(paths->db, F_OK) != 0 || access(paths->db_rollback, F_OK) == 0) {
        return true;
    }
    bool is_ours;
    uint64_t numbers[2];
    if (!hats_db_open(&work->kept, paths->db, false, &is_ours, &report->drift) ||
        (is_ours && !hats_db_get(&work->kept, HATS_TABLE_ROOTS, NULL, 0, numbers, 2, report->pre, 1,
                                 &report->drift))) {
        return note_drift(report, error);
    }
    if (is_ours) {
        report->derived = HATS_DERIVED_CURRENT;
        report->has_pre = true;
        work->kept_entries = numbers[0];
        work->kept_size = numbers[1];
    }
    return true;
}

static void after_entry(void *context) {
    survey *work = context;
    const hats_journal_roots *roots = &work->journal->state.roots;
    const hats_checkpoint *checkpoint = work->checkpoint;
    if (roots->entries == work->kept_entries) {
        work->is_kept_a_prefix = same_hash(roots->overall, work->report->pre);
    }
    if (checkpoint != NULL && roots->entries == checkpoint->roots.entries) {
        work->is_checkpoint_a_prefix =
            same_hash(roots->log, checkpoint->roots.log) &&
            (!checkpoint->has_state || same_hash(roots->overall, checkpoint->roots.overall));
    }
}

static bool judge_kept(survey *work, hats_error *error) {
    hats_rebuild_report *report = work->report;
    hats_journal_state *state = &work->journal->state;
    const uint64_t entries = state->roots.entries;
    if (work->kept_entries > entries) {
        report->derived = HATS_DERIVED_AHEAD;
        hats_error_set(&report->drift, false, 0, 0,
                       "it was made from %" PRIu64 " entries and the journal has %" PRIu64
                       ", so entry %" PRIu64 " at offset %" PRIu64 " was removed or cut short",
                       work->kept_entries, entries, entries, state->size);
        return true;
    }
    if (work->kept_entries < entries && work->is_kept_a_prefix) {
        report->derived = HATS_DERIVED_BEHIND;
        return true;
    }
    return hats_db_compare(&work->kept, &state->db, &report->drift) || note_drift(report, error);
}

static bool after_last(void *context, hats_error *error) {
    survey *work = context;
    hats_journal_state *state = &work->journal->state;
    return hats_journal_state_save(state, error) && hats_db_execute(&state->db, "COMMIT", error) &&
           (work->report->derived != HATS_DERIVED_CURRENT || judge_kept(work, error));
}

static void judge_checkpoint(const survey *work) {
    const uint64_t entries = work->report->post.entries;
    const uint64_t stated = work->checkpoint->roots.entries;
    if (stated > entries) {
        hats_error_set(&work->report->mismatch, false, 0, 0,
                       "the checkpoint is of %" PRIu64 " entries and the journal has %" PRIu64
                       ": its tail was removed, from entry %" PRIu64 " on",
                       stated, entries, entries);
    } else if (!work->is_checkpoint_a_prefix) {
        hats_error_set(&work->report->mismatch, false, 0, 0,
                       "the first %" PRIu64 " entries are not those of the checkpoint: the journal "
                       "was rewritten",
                       stated);
    }
}

static bool create_new_db(hats_journal *journal, bool is_temporary, hats_error *error) {
    const hats_journal_paths *paths = &journal->paths;
    if (is_temporary) {
        return hats_db_create(&journal->state.db, NULL, error);
    }
    if (mkdir(paths->derived, 0777) != 0 && errno != EEXIST) {
        return hats_fail(error, "%s: cannot create: %s", paths->derived, strerror(errno));
    }
    unlink(paths->new_db);
    return hats_db_create(&journal->state.db, paths->new_db, error);
}

bool hats_journal_survey(hats_journal *journal, bool is_temporary,
                         const hats_checkpoint *checkpoint, hats_rebuild_report *report,
                         bool *is_last_cut, hats_error *error) {
    *report = (hats_rebuild_report){0};
    survey work = {.journal = journal, .checkpoint = checkpoint, .report = report};
    const hats_walk_hooks hooks = {after_entry, after_last, &work};
    const bool ok = open_kept(&work, error) && create_new_db(journal, is_temporary, error) &&
                    hats_journal_walk(journal, &hooks, error);
    hats_db_close(&work.kept);
    if (!ok) {
        return false;
    }
    const hats_journal_state *state = &journal->state;
    report->post = state->roots;
    report->torn_bytes = journal->file.size - state->size;
    const bool was_tail_whole = report->torn_bytes > 0 && report->derived == HATS_DERIVED_AHEAD;
    if (was_tail_whole && journal->file.size >= work.kept_size) {
        hats_error_set(error, false, 0, 0, "it was whole once, and has been overwritten");
        return hats_frames_damage(&journal->file, state->roots.entries, state->size, error);
    }
    *is_last_cut = was_tail_whole && work.kept_entries == state->roots.entries + 1;
    /* The walk has held each root that the last entry signs against the rebuilt one. */
    if (report->derived == HATS_DERIVED_MISSING || report->derived == HATS_DERIVED_BEHIND) {
        report->has_pre = true;
        memcpy(report->pre, state->roots.overall, HATS_HASH_SIZE);
    }
    if (checkpoint != NULL) {
        judge_checkpoint(&work);
    }
    return true;
}

void hats_journal_note_torn_tail(const hats_journal *journal, const hats_rebuild_report *report) {
    if (report->torn_bytes > 0) {
        hats_journal_note(journal,
                          "%s: entry %" PRIu64 " at offset %" PRIu64 " is torn (%" PRIu64
                          " bytes); it was left in place and is not counted",
                          journal->paths.journal, report->post.entries,
                          journal->file.size - report->torn_bytes, report->torn_bytes);
    }
}

/* The copy is named after its contents, so repeating this after a crash replaces nothing else. */
static bool copy_tail(hats_journal *journal, uint64_t offset, hats_buffer *name,
                      hats_error *error) {
    const hats_journal_file *file = &journal->file;
    hats_buffer tail = {0};
    const size_t size = (size_t)(file->size - offset);
    size_t got = 0;
    bool ok = (hats_buffer_extend(&tail, size) != NULL || hats_out_of_memory(error)) &&
              hats_fd_read_at(file->fd, file->path, offset, tail.data, size, &got, error);
    if (ok) {
        uint8_t hash[HATS_HASH_SIZE];
        hats_sha256(tail.data, got, hash);
        hats_buffer_printf(name, "%s/torn-%" PRIu64 "-%.16s.bin", journal->paths.directory, offset,
                           hats_hex32(hash).text);
        ok = (!name->failed || hats_out_of_memory(error)) &&
             hats_file_write(hats_buffer_text(name), (hats_bytes){tail.data, got}, 0666,
                             HATS_REPLACE_EXISTING, error);
    }
    hats_buffer_free(&tail);
    return ok;
}

static bool set_tail_aside(hats_journal *journal, const hats_rebuild_report *report,
                           hats_error *error) {
    hats_journal_file *file = &journal->file;
    const uint64_t offset = file->size - report->torn_bytes;
    hats_buffer name = {0};
    const bool ok =
        copy_tail(journal, offset, &name, error) &&
        ((ftruncate(file->fd, (off_t)offset) == 0 && fsync(file->fd) == 0) ||
         hats_fail(error, "%s: cannot cut off a torn entry: %s", file->path, strerror(errno)));
    if (ok) {
        file->size = offset;
        hats_journal_note(journal,
                          "%s: entry %" PRIu64 " at offset %" PRIu64 " was torn; its %" PRIu64
                          " bytes were set aside in %s",
                          file->path, report->post.entries, offset, report->torn_bytes,
                          hats_buffer_text(&name));
    }
    hats_buffer_free(&name);
    return ok;
}

static bool sync_file(const char *path) {
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    const bool ok = fsync(fd) == 0;
    close(fd);
    return ok;
}

/* The journal is synced too: a writer that was killed may have left its entry in the cache alone,
 * and no proof or state may get ahead of the disk. */
bool hats_journal_adopt(hats_journal *journal, const hats_rebuild_report *report,
                        hats_error *error) {
    const hats_journal_paths *paths = &journal->paths;
    hats_journal_state_close(&journal->state);
    if (fsync(journal->file.fd) != 0 || !sync_file(paths->new_db)) {
        return hats_fail(error, "%s: cannot write: %s", paths->directory, strerror(errno));
    }
    if (report->torn_bytes > 0 && !set_tail_aside(journal, report, error)) {
        return false;
    }
    if (report->derived == HATS_DERIVED_AHEAD || report->derived == HATS_DERIVED_DRIFTED) {
        (void)rename(paths->db, paths->drifted_db);
    } else if (report->derived == HATS_DERIVED_MISSING) {
        unlink(paths->db); /* before its rollback file, without which it would look whole */
    }
    unlink(paths->db_rollback);
    if (rename(paths->new_db, paths->db) != 0) {
        return hats_fail(error, "%s: cannot replace: %s", paths->db, strerror(errno));
    }
    hats_journal_stamp_write(journal);
    return true;
}

void hats_journal_abandon(hats_journal *journal) {
    hats_journal_state_close(&journal->state);
    if (journal->is_writable) {
        unlink(journal->paths.new_db);
    }
}

static bool check_anchors(const hats_journal *journal, const hats_rebuild_request *request,
                          hats_error *mismatch) {
    const hats_checkpoint *checkpoint = request->checkpoint;
    if (request->key != NULL &&
        memcmp(request->key->public_key, journal->key.public_key, HATS_ED25519_KEY_SIZE) != 0) {
        return hats_fail(mismatch, "the journal is signed with another key than the one given");
    }
    if (checkpoint != NULL &&
        !hats_bytes_equal(checkpoint->origin, journal->first.as.open.origin)) {
        return hats_fail(mismatch, "the checkpoint is of another journal, %.*s",
                         (int)checkpoint->origin.size, (const char *)checkpoint->origin.data);
    }
    return checkpoint == NULL || hats_checkpoint_verify(checkpoint, &journal->key, mismatch);
}

static bool rebuild(hats_journal *journal, const hats_rebuild_request *request,
                    hats_rebuild_report *report, hats_error *error) {
    if (!request->is_verify_only && !journal->is_writable) {
        return hats_fail(error, "%s: cannot be written; --verify-only checks it without writing",
                         journal->paths.journal);
    }
    bool is_last_cut;
    if (!hats_journal_survey(journal, request->is_verify_only, request->checkpoint, report,
                             &is_last_cut, error)) {
        return false;
    }
    if (!check_anchors(journal, request, &report->mismatch) && report->mismatch.is_fault) {
        *error = report->mismatch;
        return false;
    }
    if (request->is_verify_only || report->mismatch.message[0] != '\0') {
        hats_journal_note_torn_tail(journal, report);
        return true;
    }
    return hats_journal_adopt(journal, report, error);
}

bool hats_journal_rebuild(const char *directory, const hats_rebuild_request *request,
                          const hats_journal_options *options, hats_rebuild_report *report,
                          hats_error *error) {
    hats_journal *journal = hats_journal_new(directory, options, error);
    bool ok = journal != NULL && hats_journal_lock(journal, !request->is_verify_only, error);
    if (ok) {
        ok = rebuild(journal, request, report, error);
        hats_journal_abandon(journal);
    }
    hats_journal_close(journal);
    return ok;
}
