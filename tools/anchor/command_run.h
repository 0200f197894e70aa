/* The process that anchors a trail. One at a time does, and it takes up changed settings by
 * starting itself again. */
#ifndef HATS_ANCHOR_COMMAND_RUN_H
#define HATS_ANCHOR_COMMAND_RUN_H

#include "peer.h"

typedef enum {
    HATS_RUN_ONCE,   /* until nothing waits */
    HATS_RUN_FOLLOW, /* until SIGTERM or SIGINT */
    HATS_RUN_BESIDE, /* for a recorder; see tools/record/anchoring.h */
    HATS_RUN_TIDY,   /* only drop the alarms of peers that were removed, if nobody else will */
} hats_anchor_mode;

/* Returns the exit code. */
int32_t hats_anchor_run(const hats_anchored_trail *trail, hats_anchor_mode mode);

#endif
