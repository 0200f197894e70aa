#include "log.h"

#include "base/file.h"
#include "base/hex.h"
#include "base/lock.h"
#include "base/take.h"
#include "crypto/hash.h"
#include "note/signature.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

hats_witness_path hats_witness_log_file(const hats_witness_log *log, const char *name) {
    hats_witness_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%.100s", log->folder, name);
    return path;
}

/* Only a file that is certainly not there counts as absent. */
static bool read_if_present(const char *path, hats_buffer *out, bool *is_present,
                            hats_error *error) {
    *is_present = access(path, F_OK) == 0 || errno != ENOENT;
    return !*is_present || hats_file_read(path, HATS_NOTE_MAX_SIZE, out, error);
}

static bool parse_keys(hats_witness_log *log, hats_bytes text, hats_error *error) {
    for (log->key_count = 0; text.size > 0; log->key_count++) {
        hats_bytes line;
        if (log->key_count == HATS_WITNESS_MAX_KEYS || !hats_take_until(&text, '\n', &line)) {
            return hats_fail(error, "should have up to %d lines, each with a verifier key",
                             HATS_WITNESS_MAX_KEYS);
        }
        if (!hats_note_key_parse(line, HATS_NOTE_LOG_KEY, &log->keys[log->key_count], error)) {
            return false;
        }
    }
    return true;
}

static bool read_keys(hats_witness_log *log, const char *name, bool *is_present,
                      hats_error *error) {
    const hats_witness_path path = hats_witness_log_file(log, name);
    hats_buffer text = {0};
    bool ok = read_if_present(path.text, &text, is_present, error);
    if (ok && !parse_keys(log, hats_buffer_bytes(&text), error)) {
        hats_error_in_file(error, path.text);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}

static bool read_any_keys(hats_witness_log *log, hats_error *error) {
    bool is_served = false;
    log->is_retired = false;
    return read_keys(log, "keys", &is_served, error) &&
           (is_served || read_keys(log, "retired", &log->is_retired, error));
}

bool hats_witness_log_open(hats_witness_log *log, const hats_witness *witness, const uint8_t id[32],
                           hats_error *error) {
    *log = (hats_witness_log){0};
    (void)snprintf(log->folder, sizeof log->folder, "%s/logs/%s", witness->directory,
                   hats_hex32(id).text);
    log->fd = open(log->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (log->fd < 0) {
        return errno == ENOENT || hats_cannot(error, log->folder, "open");
    }
    return read_any_keys(log, error);
}

static bool take_turn(const hats_witness_log *log, hats_error *error) {
    return hats_wait_for_lock(log->fd, LOCK_EX) || hats_cannot(error, log->folder, "lock");
}

bool hats_witness_log_load(hats_witness_log *log, const hats_witness *witness, hats_error *error) {
    const hats_witness_path path = hats_witness_log_file(log, "checkpoint");
    bool is_present = false;
    if (!take_turn(log, error) || !read_if_present(path.text, &log->cosigned, &is_present, error)) {
        return false;
    }
    if (!is_present) {
        return true;
    }
    hats_signed_note note;
    hats_note_signature ours = {0};
    if (hats_note_checkpoint_read(hats_buffer_bytes(&log->cosigned), &note, &log->checkpoint,
                                  error) &&
        !hats_note_verify(&note, &witness->key, &ours, error)) {
        return false;
    }
    log->time = ours.time;
    return ours.verdict == HATS_NOTE_VALID ||
           hats_fail(error,
                     "%s: is damaged, so nothing more is cosigned for this log; put the latest "
                     "checkpoint that this witness cosigned in its place",
                     path.text);
}

bool hats_witness_log_store(const hats_witness_log *log, hats_bytes cosigned, hats_error *error) {
    return hats_file_write(hats_witness_log_file(log, "checkpoint").text, cosigned, 0644,
                           HATS_REPLACE_EXISTING, error);
}

void hats_witness_log_close(hats_witness_log *log) {
    if (log->fd >= 0) {
        close(log->fd);
    }
    hats_buffer_free(&log->cosigned);
    log->fd = -1;
}

static bool open_origin(hats_witness_log *log, const hats_witness *witness, const char *origin,
                        hats_error *error) {
    uint8_t id[HATS_HASH_SIZE];
    hats_sha256(origin, strlen(origin), id);
    return hats_witness_log_open(log, witness, id, error);
}

static bool add_key(const hats_witness_log *log, const hats_note_key *key, size_t *keys,
                    hats_error *error) {
    hats_buffer text = {0};
    *keys = 1;
    for (size_t i = 0; !log->is_retired && i < log->key_count; i++) {
        if (memcmp(log->keys[i].public_key, key->public_key, sizeof key->public_key) != 0) {
            hats_note_key_append(&text, &log->keys[i]);
            hats_buffer_append_byte(&text, '\n');
            ++*keys;
        }
    }
    hats_note_key_append(&text, key);
    hats_buffer_append_byte(&text, '\n');
    const bool ok =
        (!text.failed || hats_out_of_memory(error)) &&
        (*keys <= HATS_WITNESS_MAX_KEYS ||
         hats_fail(error, "%s has %d keys already; retire it, and add the keys that it still uses",
                   key->name, HATS_WITNESS_MAX_KEYS)) &&
        hats_file_write(hats_witness_log_file(log, "keys").text, hats_buffer_bytes(&text), 0644,
                        HATS_REPLACE_EXISTING, error);
    hats_buffer_free(&text);
    return ok;
}

bool hats_witness_log_add(const hats_witness *witness, const hats_note_key *key, size_t *keys,
                          hats_error *error) {
    hats_witness_log log;
    bool ok = open_origin(&log, witness, key->name, error);
    if (ok && log.fd < 0) {
        ok = (mkdir(log.folder, 0755) == 0 || errno == EEXIST ||
              hats_cannot(error, log.folder, "create")) &&
             open_origin(&log, witness, key->name, error);
    }
    ok = ok && hats_sync_directory_of(log.folder, error) && take_turn(&log, error) &&
         read_any_keys(&log, error) && add_key(&log, key, keys, error);
    hats_witness_log_close(&log);
    return ok;
}

bool hats_witness_log_retire(const hats_witness *witness, const char *origin, hats_error *error) {
    hats_witness_log log;
    bool ok =
        open_origin(&log, witness, origin, error) &&
        (log.key_count > 0 ||
         hats_fail(error,
                   "this witness has no log \"%s\"; \"hats witness list\" gives their origins",
                   origin));
    if (ok && !log.is_retired) {
        const hats_witness_path keys = hats_witness_log_file(&log, "keys");
        ok = take_turn(&log, error) &&
             (renameat(log.fd, "keys", log.fd, "retired") == 0 ||
              hats_cannot(error, keys.text, "rename")) &&
             hats_sync_directory_of(keys.text, error);
    }
    hats_witness_log_close(&log);
    return ok;
}
