/* What the commands that run a pipeline share: from their flags and an input to a result. */
#ifndef HATS_CLI_SESSION_H
#define HATS_CLI_SESSION_H

#include "command.h"

#include "host/verify/kinds.h"

#include <jansson.h>

/* --at, --pipeline, --jobs, and the options of the stages that we ship. */
extern const hats_flag hats_run_flags[];

/* --max-unpacked, which is among the above. */
extern const hats_flag hats_input_flags[];

typedef struct {
    const hats_arguments *arguments;
    hats_request request; /* from the flags; a caller may change it between runs */
    struct hats_session_state *state;

    /* If set, it is told of each run that counts, on the thread that made it. */
    void (*observe)(void *observer, const hats_pipeline *pipeline, const hats_result *result);
    void *observer;
} hats_session;

/* Call hats_session_close afterwards, whatever this returns. */
HATS_MUST_USE bool hats_session_open(hats_session *session, const hats_arguments *arguments,
                                     hats_error *error);
void hats_session_close(hats_session *session);

/* Opens a file or directory, or "-", and unpacks gzip and Zstandard. NULL on failure. */
HATS_MUST_USE hats_input *hats_session_input(const hats_arguments *arguments, const char *path,
                                             hats_error *error);

/* False for a pipe, which gives its bytes only once. */
bool hats_can_reopen(const char *path);

/* This installation's kinds of evidence. A session has them unless --pipeline was given. */
HATS_MUST_USE bool hats_load_kinds(hats_kinds *kinds, hats_error *error);
const hats_kinds *hats_session_kinds(const hats_session *session);

/* `pipeline` may be NULL. */
bool hats_has_shipped_stage(const hats_pipeline *pipeline, const char *id);

/* --pipeline if it was given, and otherwise the one for the input's kind (conf/kinds/). It is
 * loaded once and lasts as long as the session. Threads may call this at once. NULL on failure. */
HATS_MUST_USE const hats_pipeline *
hats_session_pipeline(const hats_session *session, const hats_input *input, hats_error *error);

/* Whether `path`, given as --payloads, is to be searched for each bundle's log. */
bool hats_is_directory_of_logs(const hats_pipeline *pipeline, const char *path);

/* Runs a pipeline on an open input, with the session's request and the log and seed that go with
 * the input's name. Never NULL. */
hats_result *hats_session_run_on(const hats_session *session, const hats_pipeline *pipeline,
                                 const hats_input *input);

/* The log that this run took from a directory of logs, or NULL. It lasts as long as `result`. */
const char *hats_session_chosen_log(const hats_session *session, const hats_result *result);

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

/* What went wrong before any run, as a result; the second is NULL if memory runs out. */
hats_result *hats_result_of_error(const hats_error *error);
HATS_MUST_USE json_t *hats_error_value(const hats_error *error);

/* Prints a JSON result as --format asks, and returns its exit code. NULL counts as out of memory.
 */
int32_t hats_show_result(const hats_arguments *arguments, const json_t *result);

/* Reports an error that came before any run, in the command's own way, and returns its exit code.
 */
int32_t hats_show_error(const hats_arguments *arguments, const hats_error *error);

/* One such way: under --format json, the error is also printed as a result. */
int32_t hats_show_error_result(const hats_arguments *arguments, const hats_error *error);

#endif
