/* What a report says about a trail: the machine, the period, its sources, gaps and events. */
#ifndef HATS_REPORT_TRAIL_ROWS_H
#define HATS_REPORT_TRAIL_ROWS_H

#include "result/view.h"

/* Headings and labels are our own words. A value is unescaped, and lasts until the call returns. */
typedef struct {
    void (*heading)(void *context, const char *heading);
    void (*row)(void *context, const char *label, hats_bytes value);
    void *context;
} hats_row_visitor;

/* Gives up to `most` rows under each heading, and nothing for other evidence. The first rows have
 * no heading. False if memory runs out. */
HATS_MUST_USE bool hats_trail_rows(const hats_result_view *result, size_t most,
                                   const hats_row_visitor *visitor);

#endif
