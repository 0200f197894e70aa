#include "base/file.h"

#include "base/scratch.h"
#include "base/size.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_errno(hats_error *error, const char *name, const char *action) {
    if (errno == EISDIR) {
        return hats_fail(error, "%s: this is a directory; name a file", name);
    }
    return hats_fail(error, "%s: cannot %s: %s", name, action, strerror(errno));
}

/* A negative `offset` reads from the current position. */
static bool read_fully(int fd, const char *name, off_t offset, uint8_t *out, size_t size,
                       size_t *got, hats_error *error) {
    for (*got = 0; *got < size;) {
        const ssize_t count = offset < 0 ? read(fd, out + *got, size - *got)
                                         : pread(fd, out + *got, size - *got, offset + (off_t)*got);
        if (count == 0) {
            break;
        }
        if (count > 0) {
            *got += (size_t)count;
        } else if (errno != EINTR) {
            return fail_errno(error, name, "read");
        }
    }
    return true;
}

bool hats_fd_read(int fd, const char *name, void *out, size_t size, size_t *got,
                  hats_error *error) {
    return read_fully(fd, name, -1, out, size, got, error);
}

bool hats_fd_read_at(int fd, const char *name, uint64_t offset, void *out, size_t size, size_t *got,
                     hats_error *error) {
    *got = 0;
    return offset > INT64_MAX / 2 || read_fully(fd, name, (off_t)offset, out, size, got, error);
}

bool hats_fd_write(int fd, const char *name, const void *data, size_t size, hats_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(fd, (const uint8_t *)data + done, size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return fail_errno(error, name, "write");
        }
    }
    return true;
}

bool hats_fail_larger_than(hats_error *error, const char *name, size_t limit) {
    return hats_fail(error, "%s: larger than the limit of %s; is it the right file?", name,
                     hats_size_in_words(limit).text);
}

static bool is_known_to_pass(int fd, size_t limit) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (uint64_t)status.st_size > limit &&
           lseek(fd, 0, SEEK_CUR) == 0;
}

bool hats_fd_read_all(int fd, const char *name, size_t limit, hats_buffer *out, hats_error *error) {
    enum {
        STEP = 32 * 1024
    };
    if (is_known_to_pass(fd, limit)) {
        return hats_fail_larger_than(error, name, limit);
    }
    const size_t start = out->size;
    for (size_t got = STEP; got == STEP;) {
        uint8_t *room = hats_buffer_extend(out, STEP);
        if (room == NULL) {
            return hats_out_of_memory(error);
        }
        const bool ok = hats_fd_read(fd, name, room, STEP, &got, error);
        hats_buffer_truncate(out, out->size - STEP + got);
        if (!ok) {
            return false;
        }
        if (out->size - start > limit) {
            return hats_fail_larger_than(error, name, limit);
        }
    }
    return true;
}

bool hats_file_read(const char *path, size_t limit, hats_buffer *out, hats_error *error) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return fail_errno(error, path, "open");
    }
    const bool ok = hats_fd_read_all(fd, path, limit, out, error);
    close(fd);
    return ok;
}

bool hats_scratch_open(int *fd, hats_error *error) {
    const char *directory = hats_scratch_parent();
    char path[4096];
    snprintf(path, sizeof path, "%s/hats-XXXXXX", directory);
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd < 0) {
        return hats_fail(error,
                         "%s: cannot make a scratch file: %s; set TMPDIR to another directory",
                         directory, strerror(errno));
    }
    unlink(path);
    return true;
}

void hats_path_append_directory(hats_buffer *out, const char *path) {
    const char *slash = strrchr(path, '/');
    hats_buffer_append(out, path, slash != NULL ? (size_t)(slash - path) + 1 : 0);
}

bool hats_new_file_open(hats_new_file *file, const char *path, uint32_t mode, hats_error *error) {
    *file = (hats_new_file){.fd = -1, .path = strdup(path)};
    struct stat existing;
    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        return hats_fail(
            error, "%s: this is not a regular file, and will not be replaced; name one", path);
    }
    for (uint32_t attempt = 0;; attempt++) {
        hats_buffer name = {0};
        hats_path_append_directory(&name, path);
        hats_buffer_printf(&name, ".hats-%d-%u.tmp", (int)getpid(), attempt);
        if (name.failed || file->path == NULL) {
            hats_buffer_free(&name);
            return hats_out_of_memory(error);
        }
        file->fd =
            open(hats_buffer_text(&name), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, (mode_t)mode);
        if (file->fd >= 0) {
            file->temporary = (char *)name.data;
            return true;
        }
        const int cause = errno;
        hats_buffer_free(&name);
        if (cause != EEXIST) {
            return hats_fail(error, "%s: cannot create: %s", path, strerror(cause));
        }
    }
}

static bool sync_directory_of(const char *path, hats_error *error) {
    hats_buffer directory = {0};
    hats_path_append_directory(&directory, path);
    hats_buffer_append_text(&directory, ".");
    if (directory.failed) {
        hats_buffer_free(&directory);
        return hats_out_of_memory(error);
    }
    const int fd = open(hats_buffer_text(&directory), O_RDONLY | O_CLOEXEC);
    hats_buffer_free(&directory);
    if (fd < 0) {
        return true; /* a drop box that may be written but not read cannot be synced */
    }
    const bool ok =
        fsync(fd) == 0 || errno == EINVAL || fail_errno(error, path, "sync its directory");
    close(fd);
    return ok;
}

/* Unlike rename, link never replaces. Where a file system has no links, the name is claimed first.
 */
static bool name_if_free(const hats_new_file *file, hats_error *error) {
    if (link(file->temporary, file->path) == 0) {
        unlink(file->temporary);
        return true;
    }
    const int claim = errno == EEXIST ? -1 : open(file->path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (claim < 0) {
        return errno == EEXIST ? hats_fail(error, "%s: already exists", file->path)
                               : fail_errno(error, file->path, "create");
    }
    close(claim);
    return rename(file->temporary, file->path) == 0 || fail_errno(error, file->path, "create");
}

bool hats_new_file_commit(hats_new_file *file, hats_overwrite overwrite, hats_error *error) {
    if (fsync(file->fd) != 0) {
        return fail_errno(error, file->path, "write");
    }
    if (overwrite == HATS_KEEP_EXISTING) {
        if (!name_if_free(file, error)) {
            return false;
        }
    } else if (rename(file->temporary, file->path) != 0) {
        return fail_errno(error, file->path, "replace");
    }
    free(file->temporary);
    file->temporary = NULL;
    return sync_directory_of(file->path, error);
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
