/* Brings saved results together, and finds what keeps them from being one whole. */
#ifndef HATS_REPORT_MERGE_H
#define HATS_REPORT_MERGE_H

#include "store.h"

#include "base/source.h"

/* Call hats_merge_free after hats_merge_start, whatever that returns. */
typedef struct {
    hats_store results;
    json_t *runs;     /* [{file, summary, refusal}]; a result saved by itself is its own summary */
    json_t *problems; /* [{input, error}]; unless it is empty, nothing may be reported as merged */
    size_t rejected;
} hats_merge;

/* Each of these fails only for want of memory or scratch space; the rest goes into `problems`. */
HATS_MUST_USE bool hats_merge_start(hats_merge *merge, hats_error *error);
HATS_MUST_USE bool hats_merge_read(hats_merge *merge, hats_source source, const char *file,
                                   hats_error *error);

/* Takes over `message`. */
HATS_MUST_USE bool hats_merge_complain(hats_merge *merge, const char *input, json_t *message,
                                       hats_error *error);

/* After the last file: sorts the results, and returns how they were made, for hats_tally_summary.
 * NULL on failure. */
HATS_MUST_USE json_t *hats_merge_finish(hats_merge *merge, hats_error *error);
void hats_merge_free(hats_merge *merge);

#endif
