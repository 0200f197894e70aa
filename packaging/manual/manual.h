/* Manual pages and shell completion, from the tables that --help is made from. */
#ifndef HATS_PACKAGING_MANUAL_H
#define HATS_PACKAGING_MANUAL_H

#include "cli/command.h"

#include "base/buffer.h"

/* A command with the words that invoke it, such as "hats journal init". */
typedef struct {
    const hats_command *command;
    char name[128];
} hats_invocation;

hats_invocation hats_invocation_of(const hats_invocation *parent, const hats_command *command);

/* Appends the name with `mark` for each space and dash, as in "hats_journal_init". */
void hats_append_joined(hats_buffer *out, const char *name, char mark);

/* The page of a program, or of one of its commands with all that lies below it. */
void hats_manual_page(hats_buffer *out, const hats_invocation *invocation, bool is_program);

void hats_bash_completion(hats_buffer *out, const hats_invocation *program);
void hats_zsh_completion(hats_buffer *out, const hats_invocation *program);

/* Stands in for hats_main in a program: writes that program's files under the directory argv[1]. */
int hats_write_manual(const hats_command *program, int argc, char **argv);

#endif
