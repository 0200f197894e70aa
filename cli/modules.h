/* The parts of commands that lie outside the program: modules, for which see hats_module_function,
 * and other programs. */
#ifndef HATS_CLI_MODULES_H
#define HATS_CLI_MODULES_H

#include "command.h"

/* Replaces this process with the command's program. It returns only if that cannot be started. */
int32_t hats_run_program(const hats_arguments *arguments);

#endif
