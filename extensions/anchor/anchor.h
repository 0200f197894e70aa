/* What the files of this stage share. */
#ifndef HATS_ANCHOR_ANCHOR_H
#define HATS_ANCHOR_ANCHOR_H

#include "plugins/support/anchor_files.h"
#include "plugins/support/anchor_sorts.h"

typedef struct {
    hats_record record;
    int64_t opened;
    int64_t closed;
    bool needs_anchor;
    int64_t proven[HATS_ANCHOR_SORTS]; /* its own anchor's time, until finish(); or HATS_NEVER */
    const char *obstacle[HATS_ANCHOR_SORTS]; /* why its file is no anchor, or NULL */
} anchor_segment;

typedef struct {
    hats_arena arena;
    hats_trust trust;
    hats_anchor_judge judge;
    bool has_expired[HATS_TRUST_MAX_AUTHORITIES]; /* and that has been reported */

    /* For a trail. */
    anchor_segment *segments;
    size_t segment_count;
    size_t segment_capacity;

    /* For a bundle. */
    hats_value stamp; /* the contents of --stamp, or absent */
    int64_t last_time;
    bool has_seal;
} anchor_stage;

/* trail.c and bundle.c */
HATS_MUST_USE hats_rc anchor_check_segment(hats_stage *stage, anchor_stage *self,
                                           const hats_record *record);
HATS_MUST_USE hats_rc anchor_finish_trail(hats_stage *stage, anchor_stage *self);
HATS_MUST_USE hats_rc anchor_open_bundle(hats_stage *stage, anchor_stage *self);
HATS_MUST_USE hats_rc anchor_check_bundle_record(hats_stage *stage, anchor_stage *self,
                                                 const hats_record *record);
HATS_MUST_USE hats_rc anchor_finish_bundle(hats_stage *stage, const anchor_stage *self);

/* findings.c: reports a failure or what is undecided, and answers "trusted?" to match. */
HATS_MUST_USE hats_rc anchor_object(hats_stage *stage, hats_finding finding, const char *answer);

/* findings.c: reports what is wrong with an anchor of a record that ends at `end`, and tells later
 * stages the time of a valid one. */
HATS_MUST_USE hats_rc anchor_take(hats_stage *stage, anchor_stage *self, const hats_record *record,
                                  hats_anchor_sort sort, const hats_anchor *anchor, int64_t end);

#endif
