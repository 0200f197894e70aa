/* The lines that a query selects, from when they are read until the caller takes them. */
#ifndef HATS_SHOW_SELECTION_H
#define HATS_SHOW_SELECTION_H

#include "base/arena.h"
#include "base/buffer.h"
#include "trail/scope.h"

#include <hats/lines.h>

/* Starts as {0}. */
typedef struct {
    hats_lines_query query; /* with `text` in lower case if any case will do */
    hats_scope scope;
    hats_arena arena;
    hats_buffer folded;
    hats_buffer waiting; /* each a hats_line and then its text */
    size_t taken;
    uint64_t left_out;
} hats_line_selection;

/* Drops the lines that wait. `now` is what that word stands for. */
HATS_MUST_USE bool hats_selection_start(hats_line_selection *selection,
                                        const hats_lines_query *query, int64_t now,
                                        hats_error *error);

static inline bool hats_selection_wants_unverified(const hats_line_selection *selection) {
    return (selection->query.flags & HATS_QUERY_ALSO_UNVERIFIED) != 0;
}

/* Keeps the line if it is selected. Only its text is copied. */
HATS_MUST_USE bool hats_selection_offer(hats_line_selection *selection, const hats_line *line,
                                        hats_error *error);

/* False if none waits. The text lasts until the next call. */
bool hats_selection_take(hats_line_selection *selection, hats_line *line);

void hats_selection_free(hats_line_selection *selection);

#endif
