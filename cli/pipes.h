/* A pipe, or standard input, gives its bytes once. Whoever read it second would find it empty, and
 * give a verdict on that. */
#ifndef HATS_CLI_PIPES_H
#define HATS_CLI_PIPES_H

#include "command.h"

/* Fails if a flag's file is a pipe that an operand or another flag names too. With no operand and
 * no --files-from, standard input is the operand. */
HATS_MUST_USE bool hats_check_pipes_unshared(const hats_arguments *arguments, hats_error *error);

/* Fails if any flag's file is a pipe, other than the pipeline, which is loaded once. */
HATS_MUST_USE bool hats_check_flags_reopen(const hats_arguments *arguments, hats_error *error);

/* "-" stands for standard input. */
bool hats_paths_are_one_pipe(const char *path, const char *other);

#endif
