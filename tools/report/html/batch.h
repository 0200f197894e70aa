/* A page for many results, in memory that does not grow with their number. */
#ifndef HATS_REPORT_HTML_BATCH_H
#define HATS_REPORT_HTML_BATCH_H

#include "census.h"
#include "result/view.h"
#include "tools/report/results.h"

/* What a first walk over the results learns. Starts as {0}. */
typedef struct {
    uint64_t total;
    uint64_t counts[HATS_VERDICT_COUNT];
    uint64_t without_log;                       /* accepted bundles whose log was not compared */
    uint64_t series_counts[HATS_VERDICT_COUNT]; /* those of `counts` that are no inputs */
    json_t *first;                              /* the first result, which it owns */
    json_t *series; /* likewise the first about inputs as a series, if there is one */
    hats_census causes;
    hats_census checks; /* each rule or third party's stage with each of its outcomes */
    hats_census signers;
    hats_census not_checked;
} hats_survey;

/* `survey` is a hats_survey. */
bool hats_survey_add(void *survey, json_t *json, hats_error *error);
void hats_survey_free(hats_survey *survey);

hats_verdict hats_batch_verdict(const hats_survey *survey, const hats_summary_view *summary);

HATS_MUST_USE bool hats_html_batch_page(hats_buffer *out, const hats_results *results,
                                        const hats_survey *survey, hats_error *error);

#endif
