/* A thread for each peer, so that a slow one holds up no other. Each looks for work every second,
 * and after a failure waits longer and longer.
 *
 * Every file is replaced whole and a witness is asked where it stands, so the process may end at
 * any moment. */
#ifndef HATS_ANCHOR_WORKERS_H
#define HATS_ANCHOR_WORKERS_H

#include "alarms.h"

typedef struct hats_anchor_workers hats_anchor_workers;

/* The peers and the alarms are the threads' until they are joined. With `is_once`, they start as
 * after hats_anchor_workers_finish. NULL on a fault, after which the process must end. */
HATS_MUST_USE hats_anchor_workers *hats_anchor_workers_start(hats_anchor_peer *peers, size_t count,
                                                             hats_anchor_alarms *alarms,
                                                             bool is_once, hats_error *error);

/* Has each thread do at once all that waits, and end at its first failure. A negative `wait_ms`
 * waits for that without a limit.
 *
 * True if all have ended, and `workers` is then freed. Otherwise the others' peers get an alarm,
 * the threads are held as by hats_anchor_workers_hold, and the process must end. */
HATS_MUST_USE bool hats_anchor_workers_finish(hats_anchor_workers *workers, int64_t wait_ms);

/* Keeps the threads from the alarms for good, so that ending the process tears no write of them. */
void hats_anchor_workers_hold(hats_anchor_workers *workers);

#endif
