/* Opens evidence, packed or not. */
#include "session.h"

#include "output.h"

#include "base/file.h"
#include "compress/whole_file.h"
#include "tools/batch/names.h"

#include <sys/stat.h>
#include <unistd.h>

/* Hex packs to about half, so a bundle that grows much more than that is no ordinary one. */
enum {
    UNPACKED_ALLOWANCE = 32 * 1024 * 1024,
    UNPACKED_RATIO = 20
};

const hats_flag hats_input_flags[] = {
    {.name = "max-unpacked",
     .value_name = "SIZE",
     .help = "the most that a .gz or .zst file may unpack to, such as 500M (default 32M more than "
             "20 times its size)"},
    {0},
};

static bool unpack(const hats_arguments *arguments, hats_input **input, hats_error *error) {
    const int fd = hats_input_fd(*input);
    const char *name = hats_input_name(*input);
    uint8_t start[HATS_PACKED_MAGIC_SIZE] = {0};
    struct stat file;
    size_t got = 0;
    /* What cannot be read is for the reader to describe. */
    if (!hats_fd_read_at(fd, name, 0, start, sizeof start, &got, error) || !hats_is_packed(start) ||
        fstat(fd, &file) != 0 || hats_name_is_archive(hats_bytes_of(name))) {
        return true;
    }
    uint64_t limit = UNPACKED_ALLOWANCE + UNPACKED_RATIO * (uint64_t)file.st_size;
    int unpacked = -1;
    hats_unpack_function *run =
        (hats_unpack_function *)hats_module_function("unpack", "hats_module_unpack", error);
    if (run == NULL || !hats_flag_size(arguments, "max-unpacked", &limit, error) ||
        !run(fd, name, limit, &unpacked, error)) {
        return false;
    }
    if (unpacked < 0) {
        return true;
    }
    hats_problem problem;
    hats_input *packed = *input;
    *input = hats_input_adopt(unpacked, name, &problem);
    hats_input_close(packed);
    return *input != NULL || hats_error_of_problem(error, &problem);
}

hats_input *hats_session_input(const hats_arguments *arguments, const char *path,
                               hats_error *error) {
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO)) {
        (void)hats_fail(error,
                        "there is no bundle to read: name a file, or pipe one to standard input");
        return NULL;
    }
    hats_problem problem;
    hats_input *input = hats_input_open(path, &problem);
    if (input == NULL) {
        hats_error_of_problem(error, &problem);
    } else if (!unpack(arguments, &input, error)) {
        hats_input_close(input);
        input = NULL;
    }
    return input;
}

bool hats_can_reopen(const char *path) {
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 &&
           (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}
