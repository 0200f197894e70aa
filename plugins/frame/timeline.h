/* The fact `timeline`: the chain in a bounded number of parts, for a report to draw. No verdict or
 * hash depends on it. docs/reference/html-report.md describes its members. */
#ifndef HATS_FRAME_TIMELINE_H
#define HATS_FRAME_TIMELINE_H

#include "plugins/support/bridge.h"

enum {
    HATS_TIMELINE_PARTS = 64
};

typedef struct {
    uint64_t verified;
    uint64_t failed;
    bool has_time;
    int64_t earliest;
    int64_t latest;
} hats_timeline_part;

/* Starts as {0}. Each part covers 2^shift nodes, and neighbours merge when the parts run out, so
 * the outcome depends on the nodes alone and not on how they arrived. */
typedef struct {
    hats_timeline_part parts[HATS_TIMELINE_PARTS];
    uint32_t shift;
    bool has_failure;
    uint64_t first_failure;
    hats_value failure_time; /* that node's, once it has been seen */
} hats_timeline;

/* A node's failures must come before its time. */
void hats_timeline_note_failure(hats_timeline *timeline, uint64_t node);

/* `time` is absent where a node has none that can be read. */
void hats_timeline_note_time(hats_timeline *timeline, uint64_t node, const hats_value *time);

/* Once for each node, when its status is final. */
void hats_timeline_count(hats_timeline *timeline, uint64_t node, bool is_verified, bool has_failed);

/* `nodes` is at least 1, and each of them has been counted. */
hats_rc hats_timeline_publish(hats_stage *stage, const hats_timeline *timeline, uint64_t nodes);

#endif
