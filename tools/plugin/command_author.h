/* The subcommands of `hats plugin` that serve the author of a stage. */
#ifndef HATS_PLUGIN_COMMAND_AUTHOR_H
#define HATS_PLUGIN_COMMAND_AUTHOR_H

#include "cli/command.h"

extern const hats_command hats_plugin_new_command;
extern const hats_command hats_plugin_info_command;

#endif
