#ifndef HATS_CLI_OUTPUT_FILE_H
#define HATS_CLI_OUTPUT_FILE_H

#include "command.h"

/* Saves a command's output under a name that the user gave. A regular file is replaced atomically,
 * unless the command line also names it as an input; a device or pipe is simply written to. */
HATS_MUST_USE bool hats_write_output_file(const hats_arguments *arguments, const char *path,
                                          hats_bytes contents, hats_error *error);

#endif
