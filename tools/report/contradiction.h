/* Holds a saved result's verdict against the rest of it. Results are not signed, so this finds
 * careless edits, and not one that rewrites every member to agree. A member that
 * is missing contradicts nothing, since people trim the results that they keep. */
#ifndef HATS_REPORT_CONTRADICTION_H
#define HATS_REPORT_CONTRADICTION_H

#include "result/view.h"

/* Each names what disagrees with the status, to follow "its status and", or returns NULL. Only
 * VERIFIED and PARTIAL are held to more than their exit code: nobody gains by any other. */
const char *hats_result_contradiction(const hats_result_view *result);

/* What the bundles of a series show, when given oldest first. Starts as {0}; release `last`. */
typedef struct {
    json_t *last;
    int32_t exit_code; /* the best that the series can have */
} hats_series_bound;

void hats_series_bound_add(hats_series_bound *bound, json_t *bundle);

#endif
