#include "output_file.h"

#include "base/file.h"
#include "base/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path, const struct stat *file) {
    return path != NULL && hats_path_is_file(path, file);
}

static bool is_also_input(const hats_arguments *arguments, const char *path,
                          const struct stat *file) {
    bool found = false;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        found = found || is_file(arguments->operands[i], file);
    }
    for (size_t i = 0; i < arguments->flag_count; i++) {
        found = found ||
                (arguments->flags[i].value != path && is_file(arguments->flags[i].value, file));
    }
    return found;
}

bool hats_check_is_no_input(const hats_arguments *arguments, const char *path, hats_error *error) {
    struct stat file;
    return stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
           !is_also_input(arguments, path, &file) ||
           hats_fail(error, "%s: this is one of the command's inputs, and will not be overwritten",
                     path);
}

bool hats_fail_not_replaceable(const char *path, const char *what, hats_error *error) {
    return hats_fail(error,
                     "%s: this file is not %s, and will not be overwritten; choose another name, "
                     "or remove it",
                     path, what);
}

bool hats_file_ends_read(const char *path, hats_file_ends *ends, hats_error *error) {
    const size_t most = sizeof ends->head - 1;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: cannot open: %s", path, strerror(errno));
    }
    const off_t size = lseek(fd, 0, SEEK_END);
    const uint64_t tail_start = size > (off_t)most ? (uint64_t)size - most : 0;
    size_t tail_size = 0;
    ends->head_size = 0;
    const bool ok = hats_fd_read_at(fd, path, 0, ends->head, most, &ends->head_size, error) &&
                    hats_fd_read_at(fd, path, tail_start, ends->tail, most, &tail_size, error);
    close(fd);
    ends->head[ends->head_size] = ends->tail[tail_size] = '\0';
    return ok;
}

bool hats_check_is_of_kind(const char *path, const hats_output_kind *kind, hats_error *error) {
    hats_file_ends ends;
    if (!hats_file_ends_read(path, &ends, error)) {
        return false;
    }
    const hats_bytes start = {(const uint8_t *)ends.head,
                              ends.head_size < 64 ? ends.head_size : 64};
    return start.size == 0 || kind->fits(start) ||
           hats_fail_not_replaceable(path, kind->name, error);
}

bool hats_write_output_file(const hats_arguments *arguments, const char *path,
                            const hats_output_kind *kind, hats_bytes contents, hats_error *error) {
    struct stat file, link;
    const bool exists = stat(path, &file) == 0;
    if (!hats_check_is_no_input(arguments, path, error) ||
        (exists && S_ISREG(file.st_mode) && !hats_check_is_of_kind(path, kind, error))) {
        return false;
    }
    /* Renaming over a link, such as /dev/stdout, would replace the link itself. */
    if (!exists || (lstat(path, &link) == 0 && S_ISREG(link.st_mode))) {
        return hats_file_write(path, contents, 0666, HATS_REPLACE_EXISTING, error);
    }
    const int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: cannot write: %s", path, strerror(errno));
    }
    const bool ok = hats_fd_write(fd, path, contents.data, contents.size, error);
    close(fd);
    return ok;
}
