/* Gathers the hashes of what decides verdicts besides the inputs: pipelines, strangers' stages, and
 * files such as keys and rules. Machines can differ in these under one and the same command line.
 */
#ifndef HATS_BATCH_COMMAND_SETTINGS_H
#define HATS_BATCH_COMMAND_SETTINGS_H

#include "cli/session.h"

#include <pthread.h>

typedef struct {
    const hats_arguments *arguments;
    pthread_mutex_t lock; /* for what follows */
    json_t *hashes;       /* by name; NULL once memory has run out */
    json_t *pipelines;    /* the set of those noted */
} hats_settings;

/* From here on, `session` tells `settings` of every run. */
void hats_settings_watch(hats_settings *settings, hats_session *session);

/* Ends the watch, and returns the hashes in the order of their names. NULL if memory ran out. */
HATS_MUST_USE json_t *hats_settings_end(hats_settings *settings, hats_session *session);

#endif
