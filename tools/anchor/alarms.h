/* The alarms about a trail's anchors, which `hats trail info` shows. They outlast the process, and
 * stand until the peer has done what it failed to do. */
#ifndef HATS_ANCHOR_ALARMS_H
#define HATS_ANCHOR_ALARMS_H

#include "peer.h"

#include "tools/record/writer/status.h"

/* For one thread at a time, of the process that has the trail's anchoring lock. */
typedef struct {
    const char *directory;
    void (*note)(const char *text); /* tells the operator that one was raised or cleared */
    hats_status status;
} hats_anchor_alarms;

/* Takes up the standing alarms of these peers and tells of them, and drops all others. */
void hats_anchor_alarms_resume(hats_anchor_alarms *alarms, const hats_anchor_peer *peers,
                               size_t count);

/* `error` is read only after a step that failed or forked. */
void hats_anchor_alarms_update(hats_anchor_alarms *alarms, const hats_anchor_peer *peer,
                               hats_anchor_step step, const hats_error *error);

/* Fails if the peer's last answer was dated far from this machine's time. */
HATS_MUST_USE bool hats_anchor_check_clock(const hats_anchor_peer *peer, hats_error *error);

/* Turns the error of such a step into the whole message. */
void hats_anchor_explain(const hats_anchor_peer *peer, hats_anchor_step step, hats_error *error);

#endif
