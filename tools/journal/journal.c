/* Opening a journal: its lock, its keys, and derived state that is known to fit it. */
#include "envelope.h"
#include "internal.h"

#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void hats_journal_note(const hats_journal *journal, const char *format, ...) {
    char message[2 * HATS_ERROR_SIZE];
    va_list list;
    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    if (journal->options.note != NULL) {
        journal->options.note(message);
    }
}

bool hats_journal_distrust(const hats_journal *journal, hats_error *error) {
    const hats_error cause = *error;
    return !cause.is_fault &&
           hats_fail(error,
                     "%s does not agree with the journal; `hats journal rebuild %s` checks the "
                     "journal and makes it again. What differs: %s",
                     journal->paths.derived, journal->paths.directory, cause.message);
}

static bool name_file(hats_journal *journal, const char **path, const char *name) {
    const size_t size = strlen(journal->paths.directory) + strlen(name) + 2;
    char *joined = hats_arena_alloc(&journal->arena, size);
    *path = joined;
    return joined != NULL && snprintf(joined, size, "%s/%s", journal->paths.directory, name) > 0;
}

static bool name_files(hats_journal *journal, const char *directory) {
    hats_journal_paths *paths = &journal->paths;
    size_t size = strlen(directory);
    while (size > 1 && directory[size - 1] == '/') {
        size--;
    }
    paths->directory = hats_arena_copy(&journal->arena, directory, size);
    return paths->directory != NULL && name_file(journal, &paths->journal, HATS_JOURNAL_FILE) &&
           name_file(journal, &paths->secret_key, HATS_JOURNAL_SECRET_KEY) &&
           name_file(journal, &paths->public_key, HATS_JOURNAL_PUBLIC_KEY) &&
           name_file(journal, &paths->derived, "derived") &&
           name_file(journal, &paths->db, "derived/state.db") &&
           name_file(journal, &paths->db_rollback, "derived/state.db-journal") &&
           name_file(journal, &paths->new_db, "derived/new.db") &&
           name_file(journal, &paths->drifted_db, "derived/drifted.db") &&
           name_file(journal, &paths->stamp, "derived/stamp");
}

hats_journal *hats_journal_new(const char *directory, const hats_journal_options *options,
                               hats_error *error) {
    if (directory[0] == '\0') {
        hats_error_set(error, false, 0, 0, "the name of the journal's directory is empty");
        return NULL;
    }
    hats_journal *journal = calloc(1, sizeof *journal);
    if (journal != NULL) {
        journal->options = *options;
        journal->file.fd = -1;
        journal->known_seq = UINT64_MAX;
        hats_journal_state_init(&journal->state);
        if (name_files(journal, directory)) {
            journal->file.path = journal->paths.journal;
            return journal;
        }
    }
    hats_journal_close(journal);
    (void)hats_out_of_memory(error);
    return NULL;
}

void hats_journal_close(hats_journal *journal) {
    if (journal == NULL) {
        return;
    }
    hats_journal_state_close(&journal->state);
    if (journal->file.fd >= 0) {
        flock(journal->file.fd, LOCK_UN); /* a forked child may share the descriptor */
        close(journal->file.fd);
    }
    hats_ed25519_free(&journal->key);
    hats_ed25519_free(&journal->secret_key);
    hats_buffer_free(&journal->first_envelope);
    hats_arena_free(&journal->arena);
    free(journal);
}

const hats_journal_roots *hats_journal_current_roots(const hats_journal *journal) {
    return &journal->state.roots;
}

const hats_journal_entry *hats_journal_first_entry(const hats_journal *journal) {
    return &journal->first;
}

const hats_ed25519_key *hats_journal_public_key(const hats_journal *journal) {
    return &journal->key;
}

static bool explain_open_failure(const hats_journal_paths *paths, hats_error *error) {
    if (errno == ENOENT) {
        return hats_fail(error,
                         "%s: no journal here; `hats journal init %s --actor NAME` makes one",
                         paths->directory, paths->directory);
    }
    if (errno == ENOTDIR) {
        return hats_fail(error, "%s: not a directory; name the one that holds " HATS_JOURNAL_FILE,
                         paths->directory);
    }
    return hats_fail(error, "%s: cannot open: %s", paths->journal, strerror(errno));
}

/* `*is_current` is false if the file was replaced while we waited for it. */
static bool open_and_lock(hats_journal *journal, bool wants_to_write, bool *is_current,
                          hats_error *error) {
    hats_journal_file *file = &journal->file;
    file->fd = wants_to_write ? open(file->path, O_RDWR | O_CLOEXEC) : -1;
    journal->is_writable = file->fd >= 0;
    if (file->fd < 0 && (file->fd = open(file->path, O_RDONLY | O_CLOEXEC)) < 0) {
        return explain_open_failure(&journal->paths, error);
    }
    if (!hats_wait_for_lock(file->fd, journal->is_writable ? LOCK_EX : LOCK_SH)) {
        return hats_fail(error, "%s: cannot lock: %s", file->path, strerror(errno));
    }
    struct stat locked, named;
    if (fstat(file->fd, &locked) != 0 || stat(file->path, &named) != 0) {
        return explain_open_failure(&journal->paths, error);
    }
    file->size = (uint64_t)locked.st_size;
    *is_current = locked.st_ino == named.st_ino;
    return true;
}

static bool read_first_entry(hats_journal *journal, hats_error *error) {
    uint64_t offset = HATS_JOURNAL_HEADER_SIZE;
    const hats_open_details *opening = &journal->first.as.open;
    return (hats_frames_read(&journal->file, &offset, &journal->first_envelope, error) &&
            hats_journal_entry_read(hats_buffer_bytes(&journal->first_envelope), &journal->first,
                                    error) &&
            (journal->first.seq == 0 || hats_fail(error, "it does not open a journal")) &&
            hats_ed25519_of_public(&journal->key, opening->public_key.data, error) &&
            hats_journal_envelope_verify(&journal->key, hats_buffer_bytes(&journal->first_envelope),
                                         error) &&
            (hats_checkpoint_origin_is_valid(opening->origin) ||
             hats_fail(error, "its origin is not a valid name"))) ||
           hats_frames_damage(&journal->file, 0, HATS_JOURNAL_HEADER_SIZE, error);
}

bool hats_journal_lock(hats_journal *journal, bool wants_to_write, hats_error *error) {
    for (bool is_current = false; !is_current;) {
        if (journal->file.fd >= 0) {
            close(journal->file.fd);
        }
        if (!open_and_lock(journal, wants_to_write, &is_current, error)) {
            return false;
        }
    }
    return hats_frames_check_header(&journal->file, error) && read_first_entry(journal, error);
}

/* Takes up the stored state, by way of the last entry's signature. */
static bool resume(hats_journal *journal, hats_journal_access access, hats_error *error) {
    hats_journal_state *state = &journal->state;
    bool is_ours;
    uint64_t numbers[2], offset;
    if (!hats_db_open(&state->db, journal->paths.db, access == HATS_JOURNAL_APPEND, &is_ours,
                      error) ||
        !(is_ours || hats_fail(error, "it is of another release")) ||
        !hats_db_get(&state->db, HATS_TABLE_ROOTS, NULL, 0, numbers, 2, NULL, 0, error)) {
        return false;
    }
    const hats_cell last_seq = hats_number_cell(numbers[0] - 1);
    hats_buffer envelope = {0};
    hats_journal_entry last;
    const bool ok =
        hats_db_get(&state->db, HATS_TABLE_ENTRIES, &last_seq, 1, &offset, 1, NULL, 0, error) &&
        hats_frames_read(&journal->file, &offset, &envelope, error) &&
        (offset == journal->file.size || hats_fail(error, "the journal has further entries")) &&
        hats_journal_envelope_verify(&journal->key, hats_buffer_bytes(&envelope), error) &&
        hats_journal_entry_read(hats_buffer_bytes(&envelope), &last, error) &&
        hats_journal_state_resume(state, &last, hats_buffer_bytes(&envelope), offset, error);
    hats_buffer_free(&envelope);
    return ok;
}

static bool may_go_on(const hats_journal *journal, const hats_rebuild_report *report,
                      bool is_last_cut, hats_error *error) {
    if (is_last_cut) {
        hats_journal_note(journal,
                          "%s: the last entry was whole once and has been cut short since; if it "
                          "matters, restore the file from a copy",
                          journal->paths.journal);
    } else if (report->derived == HATS_DERIVED_AHEAD || report->derived == HATS_DERIVED_DRIFTED) {
        *error = report->drift;
        return hats_journal_distrust(journal, error);
    }
    return true;
}

/* A reader that cannot store what it derives, for want of space or permission, works from a
 * temporary copy. */
static bool recover(hats_journal *journal, hats_journal_access access, hats_error *error) {
    hats_rebuild_report report;
    bool is_last_cut = false;
    if (journal->is_writable) {
        const bool is_surveyed =
            hats_journal_survey(journal, false, NULL, &report, &is_last_cut, error);
        const bool is_refused = is_surveyed && !may_go_on(journal, &report, is_last_cut, error);
        if (is_surveyed && !is_refused && hats_journal_adopt(journal, &report, error)) {
            return resume(journal, access, error);
        }
        hats_journal_abandon(journal);
        if (is_refused || access == HATS_JOURNAL_APPEND) {
            return false;
        }
    }
    if (!hats_journal_survey(journal, true, NULL, &report, &is_last_cut, error) ||
        !may_go_on(journal, &report, is_last_cut, error)) {
        return false;
    }
    hats_journal_note_torn_tail(journal, &report);
    return true;
}

static bool load_secret_key(hats_journal *journal, hats_error *error) {
    const char *path = journal->paths.secret_key;
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        return hats_fail(error,
                         "%s: the journal's secret key is missing; without it the journal "
                         "can be read and rebuilt, but nothing can be signed",
                         path);
    }
    return hats_ed25519_load(&journal->secret_key, path, error) &&
           (memcmp(journal->secret_key.public_key, journal->key.public_key,
                   HATS_ED25519_KEY_SIZE) == 0 ||
            hats_fail(error, "%s: this is not the key that the journal was made with", path));
}

static bool load(hats_journal *journal, hats_journal_access access, hats_error *error) {
    if (access == HATS_JOURNAL_APPEND && !journal->is_writable) {
        return hats_fail(error, "%s: cannot be written; check its permissions and its file system",
                         journal->paths.journal);
    }
    if (access != HATS_JOURNAL_READ && !load_secret_key(journal, error)) {
        return false;
    }
    if (!hats_journal_stamp_holds(journal) || !resume(journal, access, error)) {
        hats_journal_state_close(&journal->state);
        if (!recover(journal, access, error)) {
            return false;
        }
    }
    memcpy(journal->root_before_run, journal->state.roots.overall, HATS_HASH_SIZE);
    return true;
}

hats_journal *hats_journal_open(const char *directory, hats_journal_access access,
                                const hats_journal_options *options, hats_error *error) {
    hats_journal *journal = hats_journal_new(directory, options, error);
    if (journal == NULL || !hats_journal_lock(journal, true, error) ||
        !load(journal, access, error)) {
        hats_journal_close(journal);
        return NULL;
    }
    return journal;
}
