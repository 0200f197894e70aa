/* What a writer was given and has not yet put in a segment, because the one before is not sealed.
 */
#ifndef HATS_RECORD_BACKLOG_H
#define HATS_RECORD_BACKLOG_H

#include "writer.h"

typedef struct hats_backlog_item {
    struct hats_backlog_item *next;
    size_t size;
    int64_t time;
    bool closes;     /* the segment closes at `time`, and there is no step */
    int64_t reopens; /* and the next opens then, if that is later */
    hats_writer_step step;
    hats_writer_mark marks[];
} hats_backlog_item;

/* Starts as {0}. */
typedef struct {
    hats_backlog_item *first;
    hats_backlog_item *last;
    size_t size;
} hats_backlog;

/* Roughly the memory that it takes to keep the step. */
size_t hats_step_size(const hats_writer_step *step);

/* Adds an item with a copy of `step`. NULL if memory runs out. */
HATS_MUST_USE hats_backlog_item *hats_backlog_add(hats_backlog *backlog, int64_t time,
                                                  const hats_writer_step *step);
void hats_backlog_drop_first(hats_backlog *backlog);

#endif
