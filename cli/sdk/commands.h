/* The subcommands of `hats plugin` that serve the author of a stage. */
#ifndef HATS_CLI_SDK_COMMANDS_H
#define HATS_CLI_SDK_COMMANDS_H

#include "command.h"

extern const hats_command hats_plugin_new_command;
extern const hats_command hats_plugin_info_command;

#endif
