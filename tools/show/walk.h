/* A walk through the lines of one input that has been verified. The result must outlive it. */
#ifndef HATS_SHOW_WALK_H
#define HATS_SHOW_WALK_H

#include "selection.h"

#include "zip/cache.h"

typedef struct hats_line_walk hats_line_walk;
struct hats_line_walk {
    /* Goes to the start, for the selection as it now is. It comes before the first step. */
    bool (*rewind)(hats_line_walk *walk, hats_error *error);
    /* Offers the selection the lines of a few megabytes at most, and sets `has_ended` at the end.
     */
    bool (*step)(hats_line_walk *walk, hats_error *error);
    void (*close)(hats_line_walk *walk);
    hats_line_selection *selection;
    bool has_ended;
};

/* Both are NULL on failure. `scope` is what the run asked about, and must outlive the walk. */
HATS_MUST_USE hats_line_walk *hats_trail_walk_open(const hats_result *result,
                                                   const hats_scope *scope, hats_zip_cache *zips,
                                                   hats_error *error);
HATS_MUST_USE hats_line_walk *hats_log_walk_open(const hats_result *result, hats_error *error);

#endif
