/* Writing entries: the first one, which makes a journal, and the rest. */
#include "base/file.h"
#include "base/hex.h"
#include "canon/text.h"
#include "envelope.h"
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static hats_bytes hash_bytes(const uint8_t hash[HATS_HASH_SIZE]) {
    return (hats_bytes){hash, HATS_HASH_SIZE};
}

/* What could not be read back would end the journal for good, so it is never written. */
static bool check_readable(hats_bytes envelope, hats_error *error) {
    hats_journal_entry entry;
    if (envelope.size > HATS_ENVELOPE_MOST) {
        return hats_fail(error, "the entry would pass the limit of %d bytes", HATS_ENVELOPE_MOST);
    }
    return hats_journal_entry_read(envelope, &entry, error);
}

bool hats_journal_seal(hats_journal_state *state, const hats_ed25519_key *key,
                       hats_journal_entry entry, hats_buffer *frames, hats_error *error) {
    entry.seq = (int64_t)state->roots.entries;
    entry.prev = entry.seq > 0 ? hash_bytes(state->last_hash) : (hats_bytes){NULL, 0};
    entry.log = hash_bytes(state->roots.log);
    entry.heads = hash_bytes(state->heads.trie.root);
    entry.edges = hash_bytes(state->edges.trie.root);
    uint8_t seed[HATS_HASH_SIZE];
    if (entry.kind == HATS_ENTRY_RUN) {
        entry.as.run.run_seed = hash_bytes(seed);
        if (!hats_run_seed(&entry.as.run, entry.actor, seed, error)) {
            return false;
        }
    }
    if (!hats_journal_state_derive(state, &entry, error)) {
        return false;
    }
    hats_buffer payload = {0}, envelope = {0};
    hats_journal_entry_write(&entry, &payload);
    const bool ok =
        (!payload.failed || hats_out_of_memory(error)) &&
        hats_journal_envelope_seal(key, hats_buffer_bytes(&payload), &envelope, error) &&
        check_readable(hats_buffer_bytes(&envelope), error) &&
        hats_journal_state_extend(state, entry.kind, hats_buffer_bytes(&envelope), error);
    hats_frames_append(frames, hats_buffer_bytes(&envelope));
    hats_buffer_free(&payload);
    hats_buffer_free(&envelope);
    return ok && (!frames->failed || hats_out_of_memory(error));
}

static bool write_frame(hats_journal_file *file, hats_bytes frame, hats_error *error) {
    const bool ok = (lseek(file->fd, (off_t)file->size, SEEK_SET) >= 0 ||
                     hats_fail(error, "%s: cannot seek: %s", file->path, strerror(errno))) &&
                    hats_fd_write(file->fd, file->path, frame.data, frame.size, error) &&
                    (fsync(file->fd) == 0 ||
                     hats_fail(error, "%s: cannot write: %s", file->path, strerror(errno)));
    if (ok) {
        file->size += frame.size;
    } else if (ftruncate(file->fd, (off_t)file->size) == 0) {
        fsync(file->fd); /* failing either, the next command finds a torn tail */
    }
    return ok;
}

/* The derived rows are prepared first and committed last, so that they never get ahead of the
 * journal. `*is_on_disk` may be set although the commit failed. */
static bool append(hats_journal *journal, hats_journal_entry entry, bool *is_on_disk,
                   hats_error *error) {
    hats_journal_state *state = &journal->state;
    hats_buffer frame = {0};
    entry.actor = journal->first.actor;
    *is_on_disk = hats_db_execute(&state->db, "BEGIN IMMEDIATE", error) &&
                  hats_journal_seal(state, &journal->secret_key, entry, &frame, error) &&
                  hats_journal_state_save(state, error) &&
                  write_frame(&journal->file, hats_buffer_bytes(&frame), error);
    hats_buffer_free(&frame);
    if (!*is_on_disk || !hats_db_execute(&state->db, "COMMIT", error)) {
        hats_journal_stamp_remove(journal);
        return false;
    }
    hats_journal_stamp_write(journal);
    return true;
}

static bool note_seq(void *context, const hats_journal_entry *entry, hats_bytes envelope,
                     hats_error *error) {
    (void)envelope;
    (void)error;
    *(int64_t *)context = entry->seq;
    return true;
}

bool hats_journal_keep_file(hats_journal *journal, hats_bytes contents, int64_t *seq,
                            hats_error *error) {
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256(contents.data, contents.size, hash);
    const hats_hex32_text hex = hats_hex32(hash);
    const hats_label_range label = {"file", hex.text, hex.text};
    *seq = HATS_NO_COUNT;
    if (!hats_journal_find(journal, &label, 1, 1, note_seq, seq, error)) {
        return false;
    }
    if (*seq != HATS_NO_COUNT) {
        return true;
    }
    *seq = (int64_t)journal->state.roots.entries;
    const hats_journal_entry entry = {.kind = HATS_ENTRY_FILE,
                                      .as.file = {hash_bytes(hash), contents}};
    bool is_on_disk;
    return append(journal, entry, &is_on_disk, error);
}

bool hats_journal_append_run(hats_journal *journal, const hats_run_details *run,
                             hats_appended_run *appended, hats_error *error) {
    const hats_journal_state *state = &journal->state;
    hats_journal_entry entry = {.kind = HATS_ENTRY_RUN, .as.run = *run};
    entry.as.run.root_before = hash_bytes(journal->root_before_run);
    appended->seq = (int64_t)state->roots.entries;
    if (!hats_run_seed(&entry.as.run, journal->first.actor, appended->run_seed, error)) {
        return false;
    }
    bool is_on_disk;
    if (!append(journal, entry, &is_on_disk, error)) {
        if (!is_on_disk) {
            return false;
        }
        hats_journal_note(journal, "%s; the entry is safe, and the next command catches up",
                          error->message);
    }
    memcpy(appended->entry_hash, state->last_hash, HATS_HASH_SIZE);
    memcpy(appended->root, state->roots.overall, HATS_HASH_SIZE);
    memcpy(journal->root_before_run, state->roots.overall, HATS_HASH_SIZE);
    return true;
}

/* ---- A new journal ---- */

static bool make_directories(const char *path, hats_error *error) {
    hats_buffer part = {0};
    bool ok = true;
    for (size_t size = 1; ok && size <= strlen(path); size++) {
        if (path[size] != '/' && path[size] != '\0') {
            continue;
        }
        hats_buffer_truncate(&part, 0);
        hats_buffer_append(&part, path, size);
        if (part.failed) {
            ok = hats_out_of_memory(error);
        } else if (mkdir(hats_buffer_text(&part), 0777) == 0) {
            ok = hats_sync_directory_of(hats_buffer_text(&part), error);
        } else if (errno != EEXIST) {
            ok =
                hats_fail(error, "%s: cannot create: %s", hats_buffer_text(&part), strerror(errno));
        }
    }
    hats_buffer_free(&part);
    return ok;
}

static bool get_key(hats_journal *journal, hats_error *error) {
    const char *path = journal->paths.secret_key;
    if (access(path, F_OK) == 0) {
        return hats_ed25519_load(&journal->secret_key, path, error);
    }
    return hats_ed25519_generate(&journal->secret_key, error) &&
           hats_ed25519_save(&journal->secret_key, path, error);
}

static bool write_first_files(hats_journal *journal, const char *actor, const char *origin,
                              hats_error *error) {
    const hats_ed25519_key *key = &journal->secret_key;
    uint8_t key_hash[HATS_HASH_SIZE];
    char own_origin[64];
    hats_sha256(key->public_key, sizeof key->public_key, key_hash);
    snprintf(own_origin, sizeof own_origin, "hats-journal/%.32s", hats_hex32(key_hash).text);
    const hats_journal_entry entry = {
        .kind = HATS_ENTRY_OPEN,
        .actor = hats_bytes_of(actor),
        .as.open = {HATS_JOURNAL_VERSION, hats_bytes_of(origin != NULL ? origin : own_origin),
                    hash_bytes(key->public_key)}};
    hats_buffer pem = {0}, file = {0};
    hats_ed25519_append_pem(key, &pem);
    hats_buffer_append_text(&file, HATS_JOURNAL_HEADER);
    const bool ok = (!pem.failed || hats_out_of_memory(error)) &&
                    hats_db_create(&journal->state.db, NULL, error) &&
                    hats_journal_seal(&journal->state, key, entry, &file, error) &&
                    hats_file_write(journal->paths.public_key, hats_buffer_bytes(&pem), 0666,
                                    HATS_REPLACE_EXISTING, error) &&
                    hats_file_write(journal->paths.journal, hats_buffer_bytes(&file), 0666,
                                    HATS_KEEP_EXISTING, error);
    hats_buffer_free(&pem);
    hats_buffer_free(&file);
    return ok;
}

static bool check_unused(const hats_journal_paths *paths, hats_error *error) {
    if (access(paths->journal, F_OK) == 0) {
        return hats_fail(error, "%s: there is a journal here already", paths->directory);
    }
    if (access(paths->derived, F_OK) == 0) {
        return hats_fail(error,
                         "%s: there was a journal here, and " HATS_JOURNAL_FILE " is gone; "
                         "restore it, or choose another directory",
                         paths->directory);
    }
    return true;
}

bool hats_journal_create(const char *directory, const char *actor, const char *origin,
                         hats_error *error) {
    char name[HATS_TEXT_MAX + 1];
    const char *fault = hats_text_normalise(hats_bytes_of(actor), name);
    if (fault != NULL) {
        return hats_fail(error, "the actor's name cannot be used: %s", fault);
    }
    if (origin != NULL && !hats_checkpoint_origin_is_valid(hats_bytes_of(origin))) {
        return hats_fail(error, "an origin is 1 to 255 ASCII characters with no space and no plus, "
                                "such as example.com/audit");
    }
    hats_journal *journal = hats_journal_new(directory, &(hats_journal_options){0}, error);
    const bool ok = journal != NULL && check_unused(&journal->paths, error) &&
                    make_directories(journal->paths.directory, error) && get_key(journal, error) &&
                    write_first_files(journal, name, origin, error);
    hats_journal_close(journal);
    return ok;
}
