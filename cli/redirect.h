/* --output: what a command prints goes to a file, which appears whole or not at all. */
#ifndef HATS_CLI_REDIRECT_H
#define HATS_CLI_REDIRECT_H

#include "command.h"

/* What a command knows about its own output. */
typedef struct hats_redirection {
    /* The --format that a suffix such as ".xml" stands for, or NULL. */
    const char *(*format_of_suffix)(const char *suffix);

    /* Fails unless the regular file at `path` may be replaced. */
    bool (*check_replaceable)(const hats_arguments *arguments, const char *path, hats_error *error);
} hats_redirection;

/* Without --format, adds the one that the file's suffix stands for. */
void hats_redirect_imply_format(hats_arguments *arguments);

typedef struct {
    char *path; /* with links resolved; NULL if nothing waits for a name */
    uint32_t mode;
} hats_redirect;

/* Does nothing unless a flag that `redirects` was given. An earlier output of
 * that name is removed now, so that a run which is killed leaves nothing old standing. Call
 * hats_redirect_end afterwards, whatever this returns. */
HATS_MUST_USE bool hats_redirect_begin(const hats_arguments *arguments, hats_redirect *redirect,
                                       hats_error *error);

/* Gives what was printed its name, unless the command broke off. Returns `exit_code`, or a worse
 * one if that fails. */
int32_t hats_redirect_end(hats_redirect *redirect, int32_t exit_code);

#endif
