/* What the commands that run a pipeline share: from their flags and an input to a result. */
#ifndef HATS_CLI_SESSION_H
#define HATS_CLI_SESSION_H

#include "command.h"

#include <jansson.h>

/* --at, --pipeline, --jobs, and the options of the stages that we ship. */
extern const hats_flag hats_run_flags[];

typedef struct {
    const hats_arguments *arguments;
    hats_request request; /* from the flags; a caller may change it between runs */
    struct hats_session_state *state;
} hats_session;

/* Call hats_session_close afterwards, whatever this returns. */
HATS_MUST_USE bool hats_session_open(hats_session *session, const hats_arguments *arguments,
                                     hats_error *error);
void hats_session_close(hats_session *session);

/* Opens a file or directory, or "-". NULL on failure. */
HATS_MUST_USE hats_input *hats_session_input(const char *path, hats_error *error);

/* --pipeline if it was given, and otherwise the one for the input's kind (conf/kinds.yaml). It is
 * loaded once and lasts as long as the session. Threads may call this at once. NULL on failure. */
HATS_MUST_USE const hats_pipeline *
hats_session_pipeline(const hats_session *session, const hats_input *input, hats_error *error);

/* Runs a pipeline on an open input, with the session's request. Never NULL. */
hats_result *hats_session_run_on(const hats_session *session, const hats_pipeline *pipeline,
                                 const hats_input *input);

/* Opens, recognises and runs. Never NULL: what goes wrong is an ERROR result. `*pipeline`, if asked
 * for, is the one that ran, or NULL. */
hats_result *hats_session_run(const hats_session *session, const char *path,
                              const hats_pipeline **pipeline);

/* The one operand, or "-" if there is none. */
const char *hats_session_operand(const hats_session *session);

/* Verifies one input with a progress bar, shows the result, and returns the exit code. */
int32_t hats_session_verify(const hats_session *session, const char *path);

/* A result as a JSON value for the caller to release; NULL if memory runs out. */
HATS_MUST_USE json_t *hats_result_value(const hats_result *result);

/* Prints a JSON result as --format asks, and returns its exit code. NULL counts as out of memory.
 */
int32_t hats_show_result(const hats_arguments *arguments, const json_t *result);

/* Reports an error that came before any run, also as a result if the command and --format call for
 * one, and returns its exit code. */
int32_t hats_show_error(const hats_arguments *arguments, const hats_error *error);

#endif
