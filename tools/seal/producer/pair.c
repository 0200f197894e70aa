#include "pair.h"

#include "base/hex.h"
#include "crypto/hash.h"
#include "keys/file.h"
#include "output.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_SECRET = 1024 * 1024
};

/* The names that files wait under. They show nothing of the secret, which is too random to guess.
 */
typedef struct {
    hats_buffer file;       /* beside the file's place */
    hats_buffer old_secret; /* beside the secret's */
} waiting_names;

static bool make_names(waiting_names *names, const char *path, const char *secret_path,
                       hats_bytes secret, hats_error *error) {
    const char *slash = strrchr(path, '/');
    const char *own_name = slash != NULL ? slash + 1 : path;
    uint8_t hash[HATS_HASH_SIZE];
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    hats_keccak_absorb(&sponge, "HATSPAIR", 8);
    hats_keccak_absorb(&sponge, own_name, strlen(own_name) + 1);
    hats_keccak_absorb(&sponge, secret.data, secret.size);
    hats_sha3_256_final(&sponge, hash);
    OPENSSL_cleanse(&sponge, sizeof sponge);
    hats_path_append_directory(&names->file, path);
    hats_buffer_printf(&names->file, ".hats-%.32s.new", hats_hex32(hash).text);
    hats_path_append_directory(&names->old_secret, secret_path);
    hats_buffer_printf(&names->old_secret, ".hats-%.32s.old", hats_hex32(hash).text);
    return (!names->file.failed && !names->old_secret.failed) || hats_out_of_memory(error);
}

static void free_names(waiting_names *names) {
    hats_buffer_free(&names->file);
    hats_buffer_free(&names->old_secret);
}

static bool write_secret(hats_new_file *file, const char *path, hats_bytes secret,
                         hats_error *error) {
    return hats_output_open(file, path, 0600, error) &&
           hats_fd_write(file->fd, path, secret.data, secret.size, error);
}

/* Written ahead, because by the time that it is needed the disk may be full. */
static bool prepare_undo(hats_new_file *undo, const char *path, const char *name,
                         hats_error *error) {
    hats_buffer old = {0};
    const bool ok = hats_file_read(path, MAX_SECRET, &old, error) &&
                    write_secret(undo, path, hats_buffer_bytes(&old), error) &&
                    hats_new_file_stage(undo, name, error);
    hats_buffer_wipe(&old);
    return ok;
}

static bool commit_both(hats_new_file *file, const char *secret_path, hats_bytes secret,
                        hats_overwrite overwrite, hats_error *error) {
    const bool replaces = overwrite == HATS_REPLACE_EXISTING && access(secret_path, F_OK) == 0;
    hats_new_file companion = {0};
    hats_new_file undo = {0};
    waiting_names names = {0};
    bool ok = write_secret(&companion, secret_path, secret, error) &&
              make_names(&names, file->path, companion.path, secret, error) &&
              hats_new_file_stage(file, hats_buffer_text(&names.file), error);
    if (ok && replaces) {
        ok = prepare_undo(&undo, secret_path, hats_buffer_text(&names.old_secret), error);
    }
    ok = ok && hats_new_file_commit(&companion, overwrite, error) &&
         hats_output_commit(file, overwrite, error);
    if (companion.is_in_place && !file->is_in_place) {
        (void)(replaces ? rename(undo.temporary, companion.path) : unlink(companion.path));
    }
    hats_new_file_close(&companion);
    hats_new_file_close(&undo);
    free_names(&names);
    return ok;
}

bool hats_pair_commit(hats_new_file *file, const char *secret_path, hats_bytes secret,
                      hats_overwrite overwrite, hats_error *error) {
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    (void)flock(file->fd, LOCK_EX | LOCK_NB); /* so that nobody takes this commit for a dead one */
    const bool ok = commit_both(file, secret_path, secret, overwrite, error);
    (void)flock(file->fd, LOCK_UN);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool complete(const char *path, const char *secret_path, hats_bytes secret,
                     bool *has_recovered, hats_error *error) {
    waiting_names names = {0};
    int lock = -1;
    bool ok = make_names(&names, path, secret_path, secret, error);
    const char *waiting = hats_buffer_text(&names.file);
    if (ok && access(waiting, F_OK) == 0) {
        ok = hats_output_lock(waiting, &lock, NULL, NULL, error);
    }
    if (ok && lock >= 0) {
        *has_recovered = rename(waiting, path) == 0;
        if (*has_recovered) {
            (void)unlink(hats_buffer_text(&names.old_secret));
            ok = hats_sync_directory_of(path, error);
        } else {
            ok = hats_fail(error,
                           "%s: an interrupted run left its new contents in %s, which "
                           "cannot take its place: %s",
                           path, waiting, strerror(errno));
        }
    }
    if (lock >= 0) {
        (void)close(lock);
    }
    free_names(&names);
    return ok;
}

bool hats_pair_recover(const char *path, const char *secret_path, bool *has_recovered,
                       hats_error *error) {
    *has_recovered = false;
    struct stat status;
    if (stat(secret_path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    hats_buffer secret = {0};
    char *place = NULL;
    char *secret_place = NULL;
    bool ok = true;
    if (hats_file_read(secret_path, MAX_SECRET, &secret, error) &&
        (place = hats_output_place(path, error)) != NULL &&
        (secret_place = hats_output_place(secret_path, error)) != NULL) {
        ok = complete(place, secret_place, hats_buffer_bytes(&secret), has_recovered, error);
    } else {
        ok = !error->is_fault; /* whoever needs these files will say what is wrong with them */
    }
    free(place);
    free(secret_place);
    hats_buffer_wipe(&secret);
    return ok;
}
