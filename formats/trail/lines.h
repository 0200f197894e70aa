/* Joins a trail's pieces into lines, source by source, and keeps to a scope. */
#ifndef HATS_TRAIL_LINES_H
#define HATS_TRAIL_LINES_H

#include "base/buffer.h"
#include "trail/chunk.h"
#include "trail/scope.h"
#include "trail/sources.h"

typedef struct {
    uint32_t source;    /* among the joiner's `sources` */
    int64_t time;       /* of its last part */
    uint64_t entry;     /* the same part's number in the trail */
    uint64_t number;    /* among its source's lines in scope, from 1 */
    hats_bytes bytes;   /* with its line end; none if it is hidden or too long */
    bool is_too_long;   /* for the joiner's `longest` */
    bool is_hidden;     /* it stands for something withheld or lost */
    bool is_fragment;   /* another part of it is withheld, lost, or before the run */
    bool is_unfinished; /* no part in scope ends it */
} hats_trail_line;

/* The line lasts until it returns. */
typedef bool hats_line_visitor(void *context, const hats_trail_line *line, hats_error *error);

typedef struct {
    bool is_in_scope;
    uint64_t lines; /* in scope so far, each counted when it is first shown */

    /* The line in progress. */
    uint64_t epoch; /* the joiner's, when an entry of the source was last seen */
    bool lacks_start;
    bool is_shown; /* a part of it is in scope */
    bool is_too_long;
    bool is_listed; /* in the joiner's `in_pieces` */
    int64_t time;
    uint64_t entry;
    hats_buffer pending;
} hats_line_source;

/* Starts as zeros, with the first five members set. */
typedef struct {
    const hats_scope *scope;
    hats_trail_sources *sources;
    hats_line_visitor *visit; /* NULL only to count */
    void *context;
    size_t longest; /* the bytes of a line that are worth keeping */

    uint64_t fragments;       /* lines in scope so far that lack their start */
    hats_line_source *states; /* as `sources`, as far as entries have declared them */
    size_t state_count;
    size_t state_capacity;
    uint32_t *numbers; /* among `sources`, of the current segment's source 1, 2, ... */
    size_t number_capacity;
    hats_buffer in_pieces; /* uint32_t: the sources that have had a piece since the last flush */
    uint64_t epoch;
} hats_line_joiner;

/* Takes each entry that hats_segment_next has checked, in order. */
HATS_MUST_USE bool hats_line_joiner_take(hats_line_joiner *joiner, const hats_trail_entry *entry,
                                         hats_error *error);

/* Gives out the unfinished lines. Call it at the end, and where a segment is left out: what follows
 * is then taken as the start of a run. */
HATS_MUST_USE bool hats_line_joiner_flush(hats_line_joiner *joiner, hats_error *error);

void hats_line_joiner_free(hats_line_joiner *joiner);

#endif
