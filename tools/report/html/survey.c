#include "batch.h"

#include "parts.h"
#include "tools/report/cause.h"

static void add_each(hats_census *census, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        hats_census_add(census, hats_string_bytes(json_array_get(texts, i)), 1);
    }
}

bool hats_survey_add(void *survey, json_t *result, hats_error *error) {
    hats_survey *s = survey;
    const hats_verdict verdict = hats_verdict_of(result);
    const json_t *failures = json_object_get(result, "failures");
    const json_t *cause = json_array_get(failures, hats_first_cause(failures));
    if (s->total++ == 0) {
        s->first = json_incref(result);
    }
    s->counts[verdict]++;
    if (hats_verdicts[verdict].is_judgement) {
        add_each(&s->signers, json_object_get(result, "signers"));
        if (cause != NULL) {
            hats_census_add(&s->causes, hats_string_bytes(json_object_get(cause, "error_code")), 1);
        }
    }
    if (s->series == NULL && hats_member_is(result, "input", HATS_SERIES_INPUT)) {
        s->series = json_incref(result);
    } else {
        add_each(&s->not_checked, json_object_get(result, "not_checked"));
    }
    return !(s->causes.failed || s->signers.failed || s->not_checked.failed) ||
           hats_out_of_memory(error);
}

void hats_survey_free(hats_survey *survey) {
    json_decref(survey->first);
    json_decref(survey->series);
    hats_census_free(&survey->causes);
    hats_census_free(&survey->signers);
    hats_census_free(&survey->not_checked);
}

/* A summary may be worse than its results, as when a shard is missing, but never better. */
hats_verdict hats_batch_verdict(const hats_survey *survey, const json_t *summary) {
    const hats_verdict claimed = hats_verdict_claimed(summary);
    hats_verdict worst = 0;
    while (worst < HATS_VERDICT_COUNT && survey->counts[worst] == 0) {
        worst++;
    }
    worst = survey->total > 0 ? worst : HATS_VERDICT_EMPTY;
    if (hats_verdicts[claimed].tone == HATS_TONE_BAD) {
        return claimed;
    }
    return claimed == worst && hats_member_number(summary, "inputs") == (int64_t)survey->total
               ? claimed
               : HATS_VERDICT_NONE;
}
