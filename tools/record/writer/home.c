#include "home.h"

#include "base/directory.h"
#include "base/file.h"
#include "trail/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

HATS_PRINTF(1, 2) static hats_home_path path_of(const char *format, ...) {
    hats_home_path path;
    va_list list;
    va_start(list, format);
    (void)vsnprintf(path.text, sizeof path.text, format, list);
    va_end(list);
    return path;
}

hats_home_path hats_home_file(const char *directory, const char *name) {
    return path_of("%s/" HATS_RECORDER_DIRECTORY "%s%s", directory, name[0] != '\0' ? "/" : "",
                   name);
}

hats_home_path hats_trail_path(const char *directory, const char *name) {
    return path_of("%s/%s", directory, name);
}

hats_home_path hats_segment_path(const char *directory, uint64_t number) {
    return hats_trail_path(directory, hats_trail_file(number, HATS_SEGMENT_SUFFIX).text);
}

hats_home_path hats_key_path(const char *directory, const hats_trail_identity *identity) {
    return identity->key_path[0] == '/' ? path_of("%s", identity->key_path)
                                        : hats_home_file(directory, identity->key_path);
}

bool hats_check_is_ours(const char *path, hats_error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return hats_cannot(error, path, "open");
    }
    if (status.st_uid != geteuid()) {
        return hats_fail(error,
                         "%s: another user (%lu) owns this, and could change the trail; run hats "
                         "as that user, or hand the trail over with chown -R",
                         path, (unsigned long)status.st_uid);
    }
    return (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 ||
           hats_fail(error,
                     "%s: other users can write to this, and could change the trail; stop that "
                     "with chmod go-w",
                     path);
}

bool hats_home_read_identity(const char *directory, hats_trail_identity *identity,
                             hats_error *error) {
    hats_segment_span span;
    hats_error ignored;
    if (access(hats_home_file(directory, "").text, F_OK) != 0 && errno == ENOENT &&
        hats_find_segments(directory, &span, &ignored) && span.count > 0) {
        return hats_fail(error,
                         "%s: this is a copy of a trail, as it has no " HATS_RECORDER_DIRECTORY
                         "; `hats verify` can check it, but no recorder runs on it",
                         directory);
    }
    return hats_trail_identity_read(directory, identity, error);
}

bool hats_home_identify(const char *directory, hats_trail_identity *identity, hats_error *error) {
    static const char *const names[] = {"", HATS_IDENTITY_FILE, HATS_HOME_STATE, HATS_HOME_CHUNKS};
    /* The owner of what is there comes first, as it may be why the rest cannot be read. */
    bool ok = (access(directory, F_OK) != 0 || hats_check_is_ours(directory, error)) &&
              hats_home_read_identity(directory, identity, error);
    for (size_t i = 0; ok && i < HATS_COUNT(names); i++) {
        ok = hats_check_is_ours(hats_home_file(directory, names[i]).text, error);
    }
    return ok;
}

/* This kind of lock can be asked about, unlike flock, and also keeps out its holder's own process,
 * unlike F_SETLK. */
bool hats_home_lock(const char *directory, int *fd, hats_error *error) {
    const hats_home_path path = hats_home_file(directory, HATS_HOME_LOCK);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    *fd = open(path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (*fd < 0) {
        return hats_cannot(error, path.text, "open");
    }
    if (fcntl(*fd, F_OFD_SETLK, &whole) == 0) {
        return true;
    }
    if (errno == EAGAIN || errno == EACCES) {
        (void)hats_fail(error,
                        "%s: another recorder is already running on this trail; stop it first, or "
                        "use a second trail",
                        directory);
    } else {
        (void)hats_cannot(error, path.text, "lock");
    }
    hats_close_fd(fd);
    return false;
}

void hats_home_unlock(int *fd) {
    if (*fd >= 0) {
        (void)fcntl(*fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK, .l_whence = SEEK_SET});
    }
    hats_close_fd(fd);
}

bool hats_home_is_locked(const char *directory, bool *is_locked, hats_error *error) {
    const hats_home_path path = hats_home_file(directory, HATS_HOME_LOCK);
    struct flock whole = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    *is_locked = false;
    if (fd < 0) {
        return errno == ENOENT || hats_cannot(error, path.text, "open");
    }
    const bool ok = fcntl(fd, F_OFD_GETLK, &whole) == 0 || hats_cannot(error, path.text, "lock");
    *is_locked = ok && whole.l_type != F_UNLCK;
    hats_close_fd(&fd);
    return ok;
}

bool hats_find_segments(const char *directory, hats_segment_span *span, hats_error *error) {
    *span = (hats_segment_span){0};
    DIR *listing = opendir(directory);
    if (listing == NULL) {
        return hats_cannot(error, directory, "list");
    }
    const struct dirent *entry = NULL;
    for (errno = 0; (entry = readdir(listing)) != NULL; errno = 0) {
        uint64_t number = 0;
        if (hats_trail_file_number(entry->d_name, HATS_SEGMENT_SUFFIX, &number)) {
            span->begin = span->count == 0 || number < span->begin ? number : span->begin;
            span->end = number >= span->end ? number + 1 : span->end;
            span->count++;
        }
    }
    const bool ok = errno == 0 || hats_cannot(error, directory, "list");
    closedir(listing);
    return ok;
}

static bool is_start_of_segment(const char *path, uint64_t begin, uint64_t end) {
    uint8_t start[HATS_STATEMENT_REACH];
    hats_segment_statement statement;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const ssize_t got = fd >= 0 ? read(fd, start, sizeof start) : 0;
    hats_close_fd(&fd);
    for (uint64_t number = begin; got > 0 && number < end; number++) {
        if (hats_segment_statement_parse((hats_bytes){start, (size_t)got}, number, &statement) ==
            NULL) {
            return true;
        }
    }
    return false;
}

bool hats_remove_partial_segments(const char *directory, uint64_t begin, uint64_t end,
                                  hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(directory, &files) || hats_cannot(error, directory, "list");
    for (size_t i = 0; ok && i < files.count; i++) {
        if (fnmatch(HATS_TEMPORARY_NAMES, files.entries[i]->d_name, 0) == 0) {
            const hats_home_path path = hats_trail_path(directory, files.entries[i]->d_name);
            ok = !is_start_of_segment(path.text, begin, end) || unlink(path.text) == 0 ||
                 errno == ENOENT || hats_cannot(error, path.text, "remove");
        }
    }
    hats_directory_list_free(&files);
    return ok;
}

bool hats_read_head(const char *directory, uint64_t number, hats_stored_head *stored,
                    hats_error *error) {
    const hats_home_path path = hats_segment_path(directory, number);
    int fd = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return hats_cannot(error, path.text, "open");
    }
    size_t got = 0;
    const bool ok =
        hats_fd_read_at(fd, path.text, 0, stored->bytes, sizeof stored->bytes, &got, error);
    hats_close_fd(&fd);
    if (!ok) {
        return false;
    }
    const char *wrong =
        hats_segment_head_parse((hats_bytes){stored->bytes, got}, number, &stored->head);
    return wrong == NULL || hats_fail(error, "%s: the segment is damaged: %s", path.text, wrong);
}

int hats_create_afresh(const char *path) {
    (void)unlink(path);
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool hats_write_at(int fd, uint64_t offset, hats_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t count =
            pwrite(fd, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

void hats_close_fd(int *fd) {
    if (*fd >= 0) {
        close(*fd);
        *fd = -1;
    }
}
