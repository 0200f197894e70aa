#include "output_file.h"

#include "base/file.h"
#include "compress/magic.h"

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

bool hats_fail_not_replaceable(const char *path, const char *what, hats_error *error) {
    return hats_fail(error,
                     "%s: this file is not %s, and will not be overwritten; choose another name, "
                     "or remove it",
                     path, what);
}

/* Our gzip header holds no name and no time, unlike that of a file which gzip has packed. */
static bool may_be_vendor_bundle(hats_bytes start) {
    static const uint8_t header[8] = {0x1f, 0x8b, 8};
    return start.size >= sizeof header && memcmp(start.data, header, sizeof header) == 0;
}

static bool is_certificate(hats_bytes start) {
    return hats_bytes_start_with(start, "{\n  \"hats_certification\":");
}

static bool is_dump(hats_bytes start) {
    return hats_bytes_start_with(start, "{\"k\":");
}

/* A frame has no mark of its own. It is told from keys, bundles and logs, packed or not. */
static bool may_be_frame(hats_bytes start) {
    return memchr(start.data, 0, start.size) != NULL &&
           hats_compression_of(start) == HATS_COMPRESSION_NONE;
}

bool hats_check_is_of_kind(const char *path, hats_output_kind kind, hats_error *error) {
    static const struct {
        const char *name;
        bool (*fits)(hats_bytes start);
    } kinds[] = {
        [HATS_OUTPUT_VENDOR_BUNDLE] = {"a vendor bundle", may_be_vendor_bundle},
        [HATS_OUTPUT_CERTIFICATE] = {"a certification report", is_certificate},
        [HATS_OUTPUT_FRAME] = {"a frame", may_be_frame},
        [HATS_OUTPUT_DUMP] = {"a dump", is_dump},
    };
    uint8_t start[64];
    size_t got = 0;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: cannot open: %s", path, strerror(errno));
    }
    const bool ok = hats_fd_read(fd, path, start, sizeof start, &got, error);
    close(fd);
    return ok && (got == 0 || kinds[kind].fits((hats_bytes){start, got}) ||
                  hats_fail_not_replaceable(path, kinds[kind].name, error));
}

bool hats_write_output_file(const hats_arguments *arguments, const char *path,
                            hats_output_kind kind, hats_bytes contents, hats_error *error) {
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
