/* The one way in which a file gets its name: see hats_new_file in base/file.h. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opens the directory that holds `path`. On true `*fd` may be -1, with errno set. */
static bool open_directory_of(const char *path, int flags, uint32_t mode, int *fd,
                              hats_error *error) {
    hats_buffer directory = {0};
    hats_path_append_directory(&directory, path);
    hats_buffer_append_byte(&directory, '.');
    const bool has_memory = !directory.failed;
    if (has_memory) {
        *fd = open(hats_buffer_text(&directory), flags | O_CLOEXEC, (mode_t)mode);
    }
    hats_buffer_free(&directory);
    return has_memory || hats_out_of_memory(error);
}

bool hats_sync_directory_of(const char *path, hats_error *error) {
    int fd = -1;
    if (!open_directory_of(path, O_RDONLY, 0, &fd, error)) {
        return false;
    }
    if (fd < 0) {
        return true; /* a drop box that may be written but not read cannot be synced */
    }
    const bool ok =
        fsync(fd) == 0 || errno == EINVAL || hats_cannot(error, path, "sync its directory");
    close(fd);
    return ok;
}

/* Only Linux has files without a name, and not on every file system. They are named through /proc.
 */
static bool try_to_open_unnamed(hats_new_file *file, uint32_t mode, hats_error *error) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
        return open_directory_of(file->path, O_TMPFILE | O_RDWR, mode, &file->fd, error);
    }
#endif
    (void)file;
    (void)mode;
    (void)error;
    return true;
}

/* Gives the contents a further name, or makes them if there are none yet. It never replaces. */
static bool claim_name(hats_new_file *file, const char *name, uint32_t mode) {
    if (file->fd < 0) {
        file->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, (mode_t)mode);
        return file->fd >= 0;
    }
    char source[32];
    (void)snprintf(source, sizeof source, "/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool claim_temporary_name(hats_new_file *file, uint32_t mode, hats_error *error) {
    for (uint32_t attempt = 0; file->temporary == NULL; attempt++) {
        hats_buffer name = {0};
        hats_path_append_directory(&name, file->path);
        hats_buffer_printf(&name, ".hats-%d-%u.tmp", (int)getpid(), attempt);
        if (name.failed) {
            hats_buffer_free(&name);
            return hats_out_of_memory(error);
        }
        if (claim_name(file, hats_buffer_text(&name), mode)) {
            file->temporary = (char *)name.data;
            return true;
        }
        const int cause = errno;
        hats_buffer_free(&name);
        if (cause != EEXIST) {
            errno = cause;
            return hats_cannot(error, file->path, "create");
        }
    }
    return true;
}

bool hats_new_file_open(hats_new_file *file, const char *path, uint32_t mode, hats_error *error) {
    *file = (hats_new_file){.fd = -1, .path = strdup(path)};
    if (file->path == NULL) {
        return hats_out_of_memory(error);
    }
    struct stat existing;
    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        return hats_fail(
            error, "%s: this is not a regular file, and will not be replaced; name one", path);
    }
    if (!try_to_open_unnamed(file, mode, error)) {
        return false;
    }
    return file->fd >= 0 || claim_temporary_name(file, mode, error);
}

static bool sync_contents(const hats_new_file *file, hats_error *error) {
    return fsync(file->fd) == 0 || hats_cannot(error, file->path, "write");
}

bool hats_new_file_stage(hats_new_file *file, const char *name, hats_error *error) {
    if (!sync_contents(file, error) || !claim_temporary_name(file, 0, error)) {
        return false;
    }
    if (name == NULL) {
        return true;
    }
    char *kept = strdup(name);
    if (kept == NULL) {
        return hats_out_of_memory(error);
    }
    if (rename(file->temporary, name) != 0) {
        (void)hats_cannot(error, file->path, "create");
        free(kept);
        return false;
    }
    free(file->temporary);
    file->temporary = kept;
    return hats_sync_directory_of(name, error);
}

/* Unlike rename, link never replaces. Where a file system has no links, the name is claimed first.
 */
static bool name_if_free(hats_new_file *file) {
    if (file->temporary == NULL) {
        return claim_name(file, file->path, 0);
    }
    if (link(file->temporary, file->path) == 0) {
        unlink(file->temporary);
        return true;
    }
    if (errno == EEXIST) {
        return false;
    }
    const int claim = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (claim < 0) {
        return false;
    }
    close(claim);
    return rename(file->temporary, file->path) == 0;
}

static bool give_name(hats_new_file *file, hats_overwrite overwrite, hats_error *error) {
    if (overwrite == HATS_REPLACE_EXISTING) {
        return claim_temporary_name(file, 0, error) && (rename(file->temporary, file->path) == 0 ||
                                                        hats_cannot(error, file->path, "replace"));
    }
    if (name_if_free(file)) {
        return true;
    }
    if (errno == EEXIST) {
        return hats_fail(error, "%s: already exists", file->path);
    }
    return hats_cannot(error, file->path, "create");
}

bool hats_new_file_commit(hats_new_file *file, hats_overwrite overwrite, hats_error *error) {
    if (!sync_contents(file, error) || !give_name(file, overwrite, error)) {
        return false;
    }
    free(file->temporary);
    file->temporary = NULL;
    file->is_in_place = true;
    return hats_sync_directory_of(file->path, error);
}

void hats_new_file_close(hats_new_file *file) {
    if (file->path != NULL && file->fd >= 0) {
        close(file->fd);
    }
    if (file->temporary != NULL) {
        unlink(file->temporary);
    }
    free(file->temporary);
    free(file->path);
    *file = (hats_new_file){.fd = -1};
}

bool hats_file_write(const char *path, hats_bytes contents, uint32_t mode, hats_overwrite overwrite,
                     hats_error *error) {
    hats_new_file file;
    const bool ok = hats_new_file_open(&file, path, mode, error) &&
                    hats_fd_write(file.fd, path, contents.data, contents.size, error) &&
                    hats_new_file_commit(&file, overwrite, error);
    hats_new_file_close(&file);
    return ok;
}
