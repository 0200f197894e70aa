/* What a process tells `hats trail info`: its alarms, and how far behind it is. The recorder and
 * the anchoring process each have a file in .recorder. It is made at its full size with the trail,
 * and overwritten in place, so that a full disk cannot hide the alarm about it. */
#ifndef HATS_RECORD_STATUS_H
#define HATS_RECORD_STATUS_H

#include "base/error.h"

#include <jansson.h>

typedef enum {
    HATS_STATUS_OF_RECORDER,
    HATS_STATUS_OF_ANCHORS,
} hats_status_owner;

/* Starts as {0}. */
typedef struct {
    json_t *alarms; /* by name: {"message": text, "since": milliseconds}; may be NULL */
    uint64_t behind;
    int64_t pid;     /* of the process that saved it */
    int64_t updated; /* when that was; set by loading */
} hats_status;

HATS_MUST_USE bool hats_status_create(const char *directory, hats_status_owner owner,
                                      hats_error *error);

/* Replaces `status` by what was last saved. */
HATS_MUST_USE bool hats_status_load(hats_status *status, const char *directory,
                                    hats_status_owner owner, hats_error *error);

/* False if the bytes of the file are torn or damaged. */
HATS_MUST_USE bool hats_status_parse(hats_status *status, hats_bytes file);

/* Raises an alarm or replaces its message, or with NULL clears it. True if it was raised or cleared
 * by this, and so is worth telling the operator. */
bool hats_status_set_alarm(hats_status *status, const char *name, const char *message);

/* One process at a time saves each owner's status. If there are more alarms than the file holds,
 * the oldest are saved. */
bool hats_status_save(const hats_status *status, const char *directory, hats_status_owner owner,
                      hats_error *error);

void hats_status_free(hats_status *status);

#endif
