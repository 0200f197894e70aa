#include "batch.h"

#include "parts.h"
#include "tools/report/cause.h"

static void add_each(hats_census *census, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        hats_census_add(census, hats_string_bytes(json_array_get(texts, i)), 1);
    }
}

static void add_check(void *census, const hats_added_check *check) {
    hats_buffer text = {0};
    hats_buffer_printf(&text, "%s %s%s%s %s", check->is_rule ? "rule" : "stage",
                       hats_view_text(check->name), check->is_rule ? "" : " ",
                       hats_view_text(check->version), check->outcome);
    hats_census_add(census, hats_buffer_bytes(&text), 1);
    ((hats_census *)census)->failed |= text.failed;
    hats_buffer_free(&text);
}

bool hats_survey_add(void *survey, json_t *json, hats_error *error) {
    hats_survey *s = survey;
    const hats_result_view result = hats_result_view_of(json);
    const hats_finding_view cause = hats_cause_of(result.failures);
    const bool is_series = hats_bytes_is(result.input, HATS_SERIES_INPUT);
    if (s->total++ == 0) {
        s->first = json_incref(json);
    }
    s->counts[result.verdict]++;
    s->series_counts[result.verdict] += is_series;
    s->without_log += hats_log_remark(&result) != NULL;
    hats_added_checks(&result, add_check, &s->checks);
    if (hats_verdicts[result.verdict].is_judgement) {
        add_each(&s->signers, result.signers);
        if (cause.exists) {
            hats_census_add(&s->causes, cause.code, 1);
        }
    }
    if (s->series == NULL && is_series) {
        s->series = json_incref(json);
    } else {
        add_each(&s->not_checked, result.not_checked);
    }
    return !(s->causes.failed || s->checks.failed || s->signers.failed || s->not_checked.failed) ||
           hats_out_of_memory(error);
}

void hats_survey_free(hats_survey *survey) {
    json_decref(survey->first);
    json_decref(survey->series);
    hats_census_free(&survey->causes);
    hats_census_free(&survey->checks);
    hats_census_free(&survey->signers);
    hats_census_free(&survey->not_checked);
}

/* A summary may be worse than its results, as when a shard is missing, but never better. */
hats_verdict hats_batch_verdict(const hats_survey *survey, const hats_summary_view *summary) {
    const hats_verdict claimed = summary->claimed;
    hats_verdict worst = 0;
    while (worst < HATS_VERDICT_COUNT && survey->counts[worst] == 0) {
        worst++;
    }
    worst = survey->total > 0 ? worst : HATS_VERDICT_EMPTY;
    if (hats_verdicts[claimed].tone == HATS_TONE_BAD) {
        return claimed;
    }
    return claimed == worst && summary->inputs == (int64_t)survey->total ? claimed
                                                                         : HATS_VERDICT_NONE;
}
