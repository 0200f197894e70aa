#include "output.h"

#include "base/lock.h"
#include "base/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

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

char *hats_output_place(const char *path, hats_error *error) {
    struct stat name;
    const bool is_link = lstat(path, &name) == 0 && S_ISLNK(name.st_mode);
    char *place = is_link ? realpath(path, NULL) : strdup(path);
    if (place == NULL && is_link) {
        (void)hats_fail(error, "%s: cannot follow this link: %s", path, strerror(errno));
    } else if (place == NULL) {
        (void)hats_out_of_memory(error);
    }
    return place;
}

bool hats_output_open(hats_new_file *file, const char *path, uint32_t mode, hats_error *error) {
    *file = (hats_new_file){.fd = -1};
    char *place = hats_output_place(path, error);
    const bool ok = place != NULL && hats_new_file_open(file, place, mode, error);
    free(place);
    return ok;
}

bool hats_output_commit(hats_new_file *file, hats_overwrite overwrite, hats_error *error) {
    const bool ok = hats_new_file_commit(file, overwrite, error);
    if (!ok && file->is_in_place) {
        return hats_fail(error,
                         "%s; the new file is whole and in place, but may not survive a "
                         "power cut",
                         error->message);
    }
    return ok;
}

static bool wait_for_lock(int fd, void (*waiting)(void *context), void *context) {
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno != EWOULDBLOCK) {
        return false;
    }
    if (waiting != NULL) {
        waiting(context);
    }
    return hats_wait_for_lock(fd, LOCK_EX);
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
            if (errno == EBADF) {
                return hats_fail(error,
                                 "%s: cannot lock: this file system, like NFS, locks only "
                                 "files that may be written; make it writable",
                                 path);
            }
            return hats_fail(error, "%s: cannot lock: %s", path, strerror(errno));
        }
        if (hats_path_is_file(path, &file)) {
            return true;
        }
        (void)close(*fd);
    }
}
