/* What `hats verify --journal DIR` calls in the module `journal`. */
#ifndef HATS_JOURNAL_COMMAND_VERIFY_H
#define HATS_JOURNAL_COMMAND_VERIFY_H

#include "cli/session.h"

#define HATS_JOURNAL_MODULE "journal"
#define HATS_JOURNAL_VERIFY_SYMBOL "hats_journal_verify"

/* Verifies `path`, holding it to what the journal named by the session's flag --journal has seen of
 * its bundle, and appends the run. Returns the JSON result with a member `journal`, or an ERROR
 * result if the entry could not be written; NULL only if memory runs out. Threads may call this at
 * once, and their entries then go in as they finish. */
typedef json_t *hats_journal_verify_function(const hats_session *session, const char *path);
HATS_MODULE_EXPORT hats_journal_verify_function hats_journal_verify;

#endif
