/* --output: what a command prints goes to a file, which appears whole or not at all. */
#ifndef HATS_CLI_REDIRECT_H
#define HATS_CLI_REDIRECT_H

#include "command.h"

/* Without --format, adds the one that the file's suffix stands for. */
void hats_redirect_imply_format(hats_arguments *arguments);

/* Does nothing unless a flag with the trait HATS_FLAG_REDIRECTS was given. `*path` is its value if
 * hats_redirect_end must follow, and otherwise NULL. */
HATS_MUST_USE bool hats_redirect_begin(const hats_arguments *arguments, const char **path,
                                       hats_error *error);

/* Gives what was printed its name. Returns `exit_code`, or a worse one if that fails. */
int32_t hats_redirect_end(const char *path, int32_t exit_code);

#endif
