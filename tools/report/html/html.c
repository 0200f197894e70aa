#include "html.h"

#include "batch.h"
#include "parts.h"

/* One result is the whole story unless it is a shard's, or the summary has more to say. */
static bool stands_alone(const hats_survey *survey, const hats_summary_view *summary) {
    if (survey->total != 1 || summary->is_shard) {
        return false;
    }
    const hats_verdict own = hats_result_view_of(survey->first).verdict;
    const hats_verdict whole = hats_batch_verdict(survey, summary);
    return own == whole || own == HATS_VERDICT_NONE ||
           (own == HATS_VERDICT_CHAIN_BREAK && whole == HATS_VERDICT_FAILED);
}

bool hats_report_html(const hats_results *results, hats_report_sink *sink, hats_error *error) {
    const hats_summary_view summary = hats_summary_view_of(results->summary);
    hats_survey survey = {0};
    hats_buffer page = {0};
    bool ok = results->walk(results->source, hats_survey_add, &survey, error);
    if (ok && stands_alone(&survey, &summary)) {
        const hats_result_view only = hats_result_view_of(survey.first);
        hats_html_result_page(&page, &summary, &only);
    } else if (ok) {
        ok = hats_html_batch_page(&page, results, &survey, error);
    }
    ok = ok && sink(&page, error);
    hats_buffer_free(&page);
    hats_survey_free(&survey);
    return ok;
}
