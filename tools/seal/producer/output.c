#include "output.h"

#include "keys/file.h"
#include "unnamed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MAX_OLD_SECRET = 1024 * 1024
};

bool hats_path_is_file(const char *path, const struct stat *file) {
    struct stat named;
    return stat(path, &named) == 0 && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

bool hats_paths_are_one_file(const char *path, const char *other) {
    struct stat file;
    return stat(other, &file) == 0 && hats_path_is_file(path, &file);
}

bool hats_output_check_name(const char *path, hats_overwrite overwrite, hats_error *error) {
    struct stat file;
    if (path[0] == '\0') {
        return hats_fail(error, "the name of the output is empty");
    }
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        return hats_fail(error, "%s: this is %s; name a regular file", path,
                         S_ISDIR(file.st_mode) ? "a directory" : "a device or a pipe");
    }
    if (overwrite == HATS_KEEP_EXISTING && lstat(path, &file) == 0) {
        return hats_fail(error,
                         "%s: already exists; choose another name, or give --force to "
                         "replace it",
                         path);
    }
    return true;
}

static bool open_at(hats_output *output, const char *path, uint32_t mode, hats_error *error) {
    hats_buffer directory = {0};
    hats_path_append_directory(&directory, path);
    hats_buffer_append_byte(&directory, '.');
    const bool has_memory = !directory.failed;
    const int fd = has_memory ? hats_unnamed_open(hats_buffer_text(&directory), mode) : -1;
    hats_buffer_free(&directory);
    if (fd < 0) {
        return has_memory ? hats_new_file_open(&output->file, path, mode, error)
                          : hats_out_of_memory(error);
    }
    output->file = (hats_new_file){.fd = fd, .path = strdup(path)};
    if (output->file.path == NULL) {
        (void)close(fd);
        return hats_out_of_memory(error);
    }
    return true;
}

bool hats_output_open(hats_output *output, const char *path, uint32_t mode, hats_error *error) {
    *output = (hats_output){0};
    struct stat name;
    if (lstat(path, &name) != 0 || !S_ISLNK(name.st_mode)) {
        return open_at(output, path, mode, error);
    }
    char *target = realpath(path, NULL);
    if (target == NULL) {
        return hats_fail(error, "%s: cannot follow this link: %s", path, strerror(errno));
    }
    const bool ok = open_at(output, target, mode, error);
    free(target);
    return ok;
}

static bool sync_contents(const hats_output *output, hats_error *error) {
    return fsync(output->file.fd) == 0 ||
           hats_fail(error, "%s: cannot write: %s", output->file.path, strerror(errno));
}

/* A link cannot replace a file, so the contents get a name to be renamed from. */
static bool give_temporary_name(hats_new_file *file, hats_error *error) {
    for (uint32_t attempt = 0; file->temporary == NULL; attempt++) {
        hats_buffer name = {0};
        hats_path_append_directory(&name, file->path);
        hats_buffer_printf(&name, ".hats-%d-%u.tmp", (int)getpid(), attempt);
        if (name.failed) {
            hats_buffer_free(&name);
            return hats_out_of_memory(error);
        }
        if (hats_unnamed_link(file->fd, hats_buffer_text(&name))) {
            file->temporary = (char *)name.data;
            break;
        }
        const int cause = errno;
        hats_buffer_free(&name);
        if (cause != EEXIST) {
            return hats_fail(error, "%s: cannot create: %s", file->path, strerror(cause));
        }
    }
    return true;
}

static bool put_in_place(hats_output *output, hats_overwrite overwrite, hats_error *error) {
    if (!sync_contents(output, error) || !give_temporary_name(&output->file, error)) {
        return false;
    }
    const bool ok = hats_new_file_commit(&output->file, overwrite, error);
    output->is_in_place = output->file.temporary == NULL;
    return ok;
}

bool hats_output_commit(hats_output *output, hats_overwrite overwrite, hats_error *error) {
    const bool ok = put_in_place(output, overwrite, error);
    if (!ok && output->is_in_place) {
        return hats_fail(error,
                         "%s; the new file is whole and in place, but may not survive a "
                         "power cut",
                         error->message);
    }
    return ok;
}

void hats_output_close(hats_output *output) {
    hats_new_file_close(&output->file);
}

static bool prepare_secret(hats_output *output, const char *path, hats_bytes secret,
                           hats_error *error) {
    return hats_output_open(output, path, 0600, error) &&
           hats_fd_write(output->file.fd, path, secret.data, secret.size, error) &&
           sync_contents(output, error);
}

/* Written ahead, because by the time that it is needed the disk may be full. */
static bool prepare_undo(hats_output *undo, const char *path, hats_error *error) {
    hats_buffer old = {0};
    const bool ok = hats_file_read(path, MAX_OLD_SECRET, &old, error) &&
                    prepare_secret(undo, path, hats_buffer_bytes(&old), error) &&
                    give_temporary_name(&undo->file, error);
    hats_buffer_wipe(&old);
    return ok;
}

bool hats_output_commit_with_secret(hats_output *output, const char *secret_path, hats_bytes secret,
                                    hats_overwrite overwrite, hats_error *error) {
    const bool replaces = overwrite == HATS_REPLACE_EXISTING && access(secret_path, F_OK) == 0;
    hats_output companion = {0};
    hats_output undo = {0};
    /* The secret goes first: without it the other file would be useless. */
    const bool ok =
        sync_contents(output, error) && prepare_secret(&companion, secret_path, secret, error) &&
        (!replaces || prepare_undo(&undo, secret_path, error)) &&
        give_temporary_name(&output->file, error) && put_in_place(&companion, overwrite, error) &&
        hats_output_commit(output, overwrite, error);
    if (companion.is_in_place && !output->is_in_place) {
        (void)(replaces ? rename(undo.file.temporary, companion.file.path)
                        : unlink(companion.file.path));
    }
    hats_output_close(&companion);
    hats_output_close(&undo);
    return ok;
}

static bool wait_for_lock(int fd, void (*waiting)(void *context), void *context) {
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno != EWOULDBLOCK) {
        return false;
    }
    waiting(context);
    while (flock(fd, LOCK_EX) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

/* A lock belongs to a file, not to a name, and whoever held it may have put a new file in place.
 * So the lock counts only if its file still has the name. */
bool hats_output_lock(const char *path, int *fd, void (*waiting)(void *context), void *context,
                      hats_error *error) {
    for (;;) {
        *fd = open(path, O_RDWR | O_CLOEXEC); /* NFS locks only what is open for writing */
        if (*fd < 0) {
            *fd = open(path, O_RDONLY | O_CLOEXEC);
        }
        if (*fd < 0) {
            return errno == ENOENT ||
                   hats_fail(error, "%s: cannot open: %s", path, strerror(errno));
        }
        struct stat file;
        if (!wait_for_lock(*fd, waiting, context) || fstat(*fd, &file) != 0) {
            return hats_fail(error, "%s: cannot lock: %s", path, strerror(errno));
        }
        if (hats_path_is_file(path, &file)) {
            return true;
        }
        (void)close(*fd);
    }
}
