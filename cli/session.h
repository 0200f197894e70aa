/* From the flags of a command that verifies to a context and a request. */
#ifndef HATS_CLI_SESSION_H
#define HATS_CLI_SESSION_H

#include "command.h"
#include "host/client/results.h"

/* --at, --pipeline, --jobs, and the options of the stages that we ship. */
extern const hats_flag hats_run_flags[];
/* --max-unpacked, which is among the above. */
extern const hats_flag hats_input_flags[];

typedef struct {
    const hats_arguments *arguments;
    hats_context *context;
    hats_request request; /* from the flags; a caller may change it between runs */
    hats_argument *stage_arguments;
    /* If set, it is told of each run that counts, on the thread that made it. */
    void (*observe)(void *observer, const hats_result *result);
    void *observer;
} hats_session;

/* Call hats_session_close afterwards, whatever this returns. */
HATS_MUST_USE bool hats_session_open(hats_session *session, const hats_arguments *arguments,
                                     hats_error *error);
void hats_session_close(hats_session *session);

/* The one operand, or "-" if there is none. */
const char *hats_session_operand(const hats_session *session);

/* Verifies one input, and tells the observer. Never NULL. */
hats_result *hats_session_run(const hats_session *session, const char *path);

/* For a command that has hats_input_flags and verifies nothing: opens a file or directory, or "-",
 * and unpacks it. NULL on failure. */
HATS_MUST_USE hats_input *hats_open_operand(const hats_arguments *arguments, const char *path,
                                            hats_error *error);

/* What --journal DIR calls in the module of that name. It verifies `path`, holding it to what the
 * journal has seen of its bundle, and appends the run. It returns the JSON result with a member
 * `journal`, or an ERROR result if the entry could not be written; NULL only if memory runs out.
 * Threads may call it at once, and their entries then go in as they finish. */
typedef json_t *hats_journal_verify_function(const hats_session *session, const char *path);

static inline hats_journal_verify_function *hats_load_journal_verify(hats_error *error) {
    return (hats_journal_verify_function *)hats_module_function("journal", "hats_journal_verify",
                                                                error);
}

#endif
