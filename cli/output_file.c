#include "output_file.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path, const struct stat *file) {
    struct stat named;
    return path != NULL && stat(path, &named) == 0 && named.st_dev == file->st_dev &&
           named.st_ino == file->st_ino;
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

bool hats_write_output_file(const hats_arguments *arguments, const char *path, hats_bytes contents,
                            hats_error *error) {
    struct stat file, link;
    const bool exists = stat(path, &file) == 0;
    if (!hats_check_is_no_input(arguments, path, error)) {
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
