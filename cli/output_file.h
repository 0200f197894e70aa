#ifndef HATS_CLI_OUTPUT_FILE_H
#define HATS_CLI_OUTPUT_FILE_H

#include "command.h"

/* Fails if the command line also names the existing file `path`, a flag's value, as an input. */
HATS_MUST_USE bool hats_check_is_no_input(const hats_arguments *arguments, const char *path,
                                          hats_error *error);

/* Saves a command's output under a name that the user gave. A regular file is replaced atomically,
 * unless the command line also names it as an input; a device or pipe is simply written to. */
HATS_MUST_USE bool hats_write_output_file(const hats_arguments *arguments, const char *path,
                                          hats_bytes contents, hats_error *error);

#endif
