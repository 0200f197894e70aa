#ifndef HATS_CLI_HELP_H
#define HATS_CLI_HELP_H

#include "command.h"

#include "base/buffer.h"

/* What --help prints for a command that is invoked as `name`. */
void hats_help_text(hats_buffer *out, const hats_command *command, const char *name);

/* The options that a pipeline's third-party stages add. */
void hats_help_of_pipeline(hats_buffer *out, const hats_pipeline *pipeline);

/* "hats seal --signing-key FILE [options] LOG" */
void hats_help_synopsis(hats_buffer *out, const hats_command *command, const char *name);

#endif
