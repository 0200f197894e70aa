/* Keeps a command line from reading one pipe twice. */
#ifndef HATS_CLI_PIPES_H
#define HATS_CLI_PIPES_H

#include "command.h"

#include "base/pipe.h"

/* Fails if a flag's file is a pipe that an operand or another flag names too. With no operand and
 * no --files-from, standard input is the operand. */
HATS_MUST_USE bool hats_check_pipes_unshared(const hats_arguments *arguments, hats_error *error);

/* Fails if any flag's file is a pipe, other than the pipeline, which is loaded once. */
HATS_MUST_USE bool hats_check_flags_reopen(const hats_arguments *arguments, hats_error *error);

#endif
