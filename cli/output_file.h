#ifndef HATS_CLI_OUTPUT_FILE_H
#define HATS_CLI_OUTPUT_FILE_H

#include "command.h"

/* Fails if the command line also names the existing file `path`, a flag's value, as an input. */
HATS_MUST_USE bool hats_check_is_no_input(const hats_arguments *arguments, const char *path,
                                          hats_error *error);

/* Says that the file at `path` is kept because it is not `what`. Always false. */
bool hats_fail_not_replaceable(const char *path, const char *what, hats_error *error);

/* The first and the last bytes of a regular file, which may overlap. A NUL follows each. */
typedef struct {
    char head[64 * 1024];
    char tail[64 * 1024];
    size_t head_size;
} hats_file_ends;

HATS_MUST_USE bool hats_file_ends_read(const char *path, hats_file_ends *ends, hats_error *error);

/* What a command writes, and how it knows a file that it wrote earlier. */
typedef struct {
    const char *name;               /* with its article, for messages */
    bool (*fits)(hats_bytes start); /* given up to 64 bytes */
} hats_output_kind;

/* Fails unless the regular file at `path` is empty or looks like an earlier output of that kind. */
HATS_MUST_USE bool hats_check_is_of_kind(const char *path, const hats_output_kind *kind,
                                         hats_error *error);

/* Saves a command's output under a name that the user gave. A regular file is replaced atomically,
 * if it is empty or looks like an earlier output of that kind, and the command line does not also
 * name it as an input; a device or pipe is simply written to. */
HATS_MUST_USE bool hats_write_output_file(const hats_arguments *arguments, const char *path,
                                          const hats_output_kind *kind, hats_bytes contents,
                                          hats_error *error);

#endif
