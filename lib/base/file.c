#include "base/file.h"

#include "base/scratch.h"
#include "base/size.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool hats_cannot(hats_error *error, const char *path, const char *action) {
    return hats_fail(error, "%s: cannot %s: %s", path, action, strerror(errno));
}

static bool fail_errno(hats_error *error, const char *name, const char *action) {
    if (errno == EISDIR) {
        return hats_fail(error, "%s: this is a directory; name a file", name);
    }
    return hats_cannot(error, name, action);
}

/* After a read or write has failed. A pipe that we were given may be non-blocking. */
static bool should_try_again(int fd, short event) {
    if (errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0) {
        return true;
    }
    return errno == EINTR;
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
        } else if (!should_try_again(fd, POLLIN)) {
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
        } else if (!should_try_again(fd, POLLOUT)) {
            const int cause = errno;
            (void)fail_errno(error, name, "write");
            errno = cause;
            return false;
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
