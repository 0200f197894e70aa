/* From a program's command line to the function of the command that it names. */
#ifndef HATS_CLI_DISPATCH_H
#define HATS_CLI_DISPATCH_H

#include "command.h"

/* The whole of main(). */
int hats_main(const hats_command *program, int argc, char **argv);

#endif
