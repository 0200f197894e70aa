#ifndef HATS_WITNESS_COMMAND_H
#define HATS_WITNESS_COMMAND_H

#include "cli/command.h"

#define HATS_WITNESS_DEFAULT_ADDRESS "127.0.0.1:7380"

/* The tables of the commands that are programs of their own. */
extern const hats_command hats_witness_serve_command;
extern const hats_command hats_witness_latest_command;

int32_t hats_witness_list_main(const hats_arguments *arguments);

#endif
