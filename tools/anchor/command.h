/* The tables of the commands, which are programs of their own. */
#ifndef HATS_ANCHOR_COMMAND_H
#define HATS_ANCHOR_COMMAND_H

#include "cli/command.h"

extern const hats_command hats_command_stamp;
extern const hats_command hats_trail_anchor_command;

#endif
