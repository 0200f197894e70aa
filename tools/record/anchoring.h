/* Keeps the anchoring program running beside a recorder, from when the trail has anchor settings.
 * A thread does this, so nothing that the program or the network does can delay recording.
 *
 * The program's standard input is a pipe from the recorder. A byte on it means "finish", and if it
 * closes without one, the recorder was killed and the program ends at once. Signals are blocked in
 * it, because a terminal or systemd sends it those that are meant for the recorder. */
#ifndef HATS_RECORD_ANCHORING_H
#define HATS_RECORD_ANCHORING_H

#include "base/error.h"

#define HATS_ANCHOR_PROGRAM "hats-anchor" /* in the private directory */
#define HATS_ANCHOR_BESIDE "beside"       /* its subcommand, which takes the trail */

enum {
    HATS_ANCHOR_FINISH_MS = 10 * 1000 /* how long it may take to finish */
};

typedef struct hats_anchoring hats_anchoring;

/* Call it once the writer is open. The arguments must outlive it. NULL on a fault. */
HATS_MUST_USE hats_anchoring *hats_anchoring_start(const char *trail, const char *private_directory,
                                                   void (*note)(const char *text),
                                                   hats_error *error);

/* Call it once the last segment is sealed. It waits a bounded time for that to be anchored.
 * Accepts NULL. */
void hats_anchoring_finish(hats_anchoring *anchoring);

#endif
