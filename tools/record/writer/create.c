#include "create.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/hex.h"
#include "base/lock.h"
#include "base/same_file.h"
#include "home.h"
#include "keys/file.h"
#include "state_file.h"
#include "status.h"
#include "trail/names.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool choose_id(uint8_t id[HATS_UUID_SIZE], hats_error *error) {
    if (getentropy(id, HATS_UUID_SIZE) != 0) {
        return hats_fault(error, "the system gives no random numbers: %s", strerror(errno));
    }
    id[6] = (uint8_t)(0x40 | (id[6] & 0x0f)); /* RFC 9562, 5.4 */
    id[8] = (uint8_t)(0x80 | (id[8] & 0x3f));
    return true;
}

static bool copy_origin(const char *origin, char out[HATS_TRAIL_ORIGIN_MAX + 1],
                        hats_error *error) {
    if (!hats_is_trail_origin(hats_bytes_of(origin))) {
        return hats_fail(error,
                         "\"%s\" cannot be an origin, which is 1 to 255 visible ASCII characters, "
                         "with no space and no plus",
                         origin);
    }
    memcpy(out, origin, strlen(origin) + 1);
    return true;
}

static bool choose_origin(const char *given, hats_trail_identity *identity, hats_error *error) {
    hats_trail_names *names = &identity->names;
    const char *mark = given != NULL ? strstr(given, HATS_ORIGIN_KEY_HASH) : NULL;
    hats_buffer origin = {0};
    if (given == NULL) {
        hats_buffer_printf(&origin, "hats/%s/%s", names->name, hats_uuid_format(names->id).text);
    } else if (mark == NULL) {
        hats_buffer_append_text(&origin, given);
    } else {
        uint8_t hash[HATS_HASH_SIZE];
        hats_sha256(identity->log_key, sizeof identity->log_key, hash);
        hats_buffer_printf(&origin, "%.*s%s%s", (int)(mark - given), given, hats_hex32(hash).text,
                           mark + strlen(HATS_ORIGIN_KEY_HASH));
    }
    const bool ok = origin.failed ? hats_out_of_memory(error)
                                  : copy_origin(hats_buffer_text(&origin), names->origin, error);
    hats_buffer_free(&origin);
    return ok;
}

bool hats_trail_name(const hats_trail_plan *plan, hats_trail_identity *identity,
                     hats_error *error) {
    hats_trail_names *names = &identity->names;
    memset(identity, 0, sizeof *identity);
    if (!hats_is_trail_name(hats_bytes_of(plan->name))) {
        return hats_fail(error,
                         "\"%s\" cannot be a trail's name, which is 1 to 64 of A-Z a-z 0-9 . _ -",
                         plan->name);
    }
    memcpy(names->name, plan->name, strlen(plan->name));
    const char *wrong = hats_text_normalise(
        hats_bytes_of(plan->tenant != NULL ? plan->tenant : plan->name), names->tenant);
    if (wrong != NULL) {
        return hats_fail(error, "the tenant cannot be used: %s", wrong);
    }
    memcpy(identity->log_key, plan->log_key->public_key, sizeof identity->log_key);
    if (!choose_id(names->id, error) || !choose_origin(plan->origin, identity, error) ||
        (plan->replaces != NULL && !copy_origin(plan->replaces, identity->replaces, error))) {
        return false;
    }
    return strcmp(names->origin, identity->replaces) != 0 ||
           hats_fail(error, "a trail needs another origin than the one that it replaces");
}

bool hats_trail_check_place(const char *directory, hats_error *error) {
    hats_directory_list files;
    if (!hats_list_directory(directory, &files)) {
        return errno == ENOENT || hats_cannot(error, directory, "hold a trail");
    }
    bool is_empty = true, is_trail = false;
    for (size_t i = 0; i < files.count; i++) {
        is_empty &= strcmp(files.entries[i]->d_name, "lost+found") == 0;
        is_trail |= strcmp(files.entries[i]->d_name, HATS_RECORDER_DIRECTORY) == 0;
    }
    hats_directory_list_free(&files);
    return is_empty || hats_fail(error, "%s: %s; name a new or empty directory", directory,
                                 is_trail ? "there is a trail here already" : "it is not empty");
}

bool hats_trail_write_public_key(const hats_secret_key *key, const char *path, hats_error *error) {
    if (access(path, F_OK) == 0) {
        return hats_fail(error,
                         "%s: already exists, and a key is never overwritten; move it away, or "
                         "give its secret key with --signing-key",
                         path);
    }
    hats_buffer text = {0};
    hats_public_key_format(&text, hats_secret_key_public(key), 0);
    hats_buffer_append_byte(&text, '\n');
    const bool ok = text.failed ? hats_out_of_memory(error)
                                : hats_file_write(path, hats_buffer_bytes(&text), 0666,
                                                  HATS_KEEP_EXISTING, error);
    hats_buffer_free(&text);
    return ok;
}

static bool name_key_file(const char *path, hats_trail_identity *identity, hats_error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return hats_fail(error,
                         "%s: the recorder reads its key each time it starts, so give a "
                         "regular file",
                         path);
    }
    char *absolute = realpath(path, NULL);
    if (absolute == NULL) {
        return hats_cannot(error, path, "open");
    }
    json_t *text = json_string(absolute);
    (void)snprintf(identity->key_path, sizeof identity->key_path, "%s", absolute);
    const bool ok = text != NULL || hats_fail(error, "%s: give the key a path in UTF-8", absolute);
    json_decref(text);
    free(absolute);
    return ok;
}

static bool adopt_key(const char *directory, const hats_trail_key *key,
                      hats_trail_identity *identity, hats_error *error) {
    identity->key = *hats_secret_key_public(key->key);
    if (key->path != NULL) {
        return name_key_file(key->path, identity, error);
    }
    (void)snprintf(identity->key_path, sizeof identity->key_path, "signing-%.16s.key",
                   hats_hex32(identity->key.id).text);
    return hats_secret_key_save(key->key, hats_key_path(directory, identity).text, key->passphrase,
                                HATS_KEEP_EXISTING, error);
}

/* Takes over `contents`. */
static bool write_file(const char *directory, const char *name, hats_buffer contents,
                       hats_error *error) {
    const bool ok = contents.failed ? hats_out_of_memory(error)
                                    : hats_file_write(hats_home_file(directory, name).text,
                                                      hats_buffer_bytes(&contents), 0600,
                                                      HATS_REPLACE_EXISTING, error);
    hats_buffer_free(&contents);
    return ok;
}

static hats_buffer spell_identity(const hats_trail_identity *identity) {
    hats_buffer text = {0};
    hats_trail_identity_format(&text, identity);
    return text;
}

static hats_buffer spell_first_state(const hats_trail_identity *identity) {
    hats_draft draft = {0};
    hats_buffer state = {0};
    memcpy(draft.sealed.trail_id, identity->names.id, HATS_UUID_SIZE);
    hats_state_append_whole(&state, &draft);
    return state;
}

/* The identity comes last, since it is what makes the directory a trail. */
static bool fill_home(const char *directory, hats_trail_identity *identity,
                      const hats_trail_key *key, const hats_ed25519_key *log_key,
                      hats_error *error) {
    return adopt_key(directory, key, identity, error) &&
           hats_ed25519_save(log_key, hats_home_file(directory, HATS_HOME_LOG_KEY).text, error) &&
           write_file(directory, HATS_HOME_LOCK, (hats_buffer){0}, error) &&
           write_file(directory, HATS_HOME_CHUNKS, (hats_buffer){0}, error) &&
           write_file(directory, HATS_HOME_STATE, spell_first_state(identity), error) &&
           hats_status_create(directory, HATS_STATUS_OF_RECORDER, error) &&
           hats_status_create(directory, HATS_STATUS_OF_ANCHORS, error) &&
           write_file(directory, HATS_IDENTITY_FILE, spell_identity(identity), error) &&
           hats_sync_directory_of(hats_home_file(directory, "").text, error) &&
           hats_sync_directory_of(hats_home_file(directory, "../../.").text, error);
}

static void remove_home(const char *directory) {
    const hats_home_path home = hats_home_file(directory, "");
    hats_directory_list files;
    const bool is_listed = hats_list_directory(home.text, &files);
    for (size_t i = 0; is_listed && i < files.count; i++) {
        (void)unlink(hats_home_file(directory, files.entries[i]->d_name).text);
    }
    hats_directory_list_free(&files);
    (void)rmdir(home.text);
}

/* A directory that was made under a loose umask would be refused by the recorder. */
static bool take_directory(const char *directory, hats_error *error) {
    struct stat status;
    if (stat(directory, &status) == 0 && status.st_uid == geteuid()) {
        (void)chmod(directory, status.st_mode & ~(mode_t)(S_IFMT | S_IWGRP | S_IWOTH));
    }
    return hats_check_is_ours(directory, error);
}

bool hats_trail_create(const char *directory, hats_trail_identity *identity,
                       const hats_trail_key *key, const hats_ed25519_key *log_key,
                       hats_error *error) {
    const hats_home_path home = hats_home_file(directory, "");
    const bool is_new = mkdir(directory, 0700) == 0;
    if (!is_new && errno != EEXIST) {
        return hats_cannot(error, directory, "create");
    }
    bool ok = take_directory(directory, error) &&
              (mkdir(home.text, 0700) == 0 || hats_cannot(error, home.text, "create"));
    if (ok && !fill_home(directory, identity, key, log_key, error)) {
        remove_home(directory);
        ok = false;
    }
    if (!ok && is_new) {
        (void)rmdir(directory);
    }
    return ok;
}

static bool replace_key(const char *directory, const hats_trail_key *key, hats_error *error) {
    hats_trail_identity identity;
    if (!hats_trail_identity_read(directory, &identity, error)) {
        return false;
    }
    const hats_home_path old = hats_key_path(directory, &identity);
    const bool was_kept_here = identity.key_path[0] != '/';
    if (!adopt_key(directory, key, &identity, error) ||
        !write_file(directory, HATS_IDENTITY_FILE, spell_identity(&identity), error)) {
        return false;
    }
    if (was_kept_here &&
        !hats_paths_are_one_file(old.text, hats_key_path(directory, &identity).text)) {
        (void)unlink(old.text);
    }
    return true;
}

bool hats_trail_change_key(const char *directory, const hats_trail_key *key, hats_error *error) {
    hats_trail_identity identity;
    hats_directory_lock lock = {0};
    const bool ok = hats_home_identify(directory, &identity, error) &&
                    hats_directory_lock_take(&lock, hats_home_file(directory, "").text, error) &&
                    replace_key(directory, key, error);
    hats_directory_lock_release(&lock);
    return ok;
}
