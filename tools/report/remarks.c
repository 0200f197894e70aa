#include "remarks.h"

#include "result/members.h"

enum {
    MOST_STAGES = 256 /* more than a pipeline has; an edited result must not take quadratic time */
};

hats_report_answer hats_answer_of(const hats_result_view *result, hats_view_question question) {
    static const char *const questions[HATS_VIEW_QUESTIONS] = {"Intact", "Complete", "Trusted"};
    static const char *const words[] = {
        [HATS_TONE_OPEN] = "unknown", [HATS_TONE_GOOD] = "yes", [HATS_TONE_BAD] = "NO"};
    const hats_answer_view given = hats_verdicts[result->verdict].is_judgement
                                       ? result->answers[question]
                                       : (hats_answer_view){0};
    return (hats_report_answer){questions[question], words[given.tone], given.tone, given.detail};
}

/* A third party's word does not count, since it would vouch for the log. */
hats_log_comparison hats_log_comparison_of(const hats_result_view *result) {
    for (size_t i = 0; i < json_array_size(result->stages); i++) {
        const hats_stage_view stage = hats_stage_at(result->stages, i);
        if (stage.is_third_party) {
            continue;
        }
        if (json_is_true(json_object_get(stage.facts, HATS_FACT_COMPARED))) {
            return HATS_LOG_COMPARED;
        }
        if (json_object_get(stage.facts, HATS_FACT_ENTRIES_DISCLOSED) != NULL) {
            return HATS_LOG_EXCERPT_COMPARED;
        }
    }
    return HATS_LOG_NOT_COMPARED;
}

const char *hats_log_remark(const hats_result_view *result) {
    static const char *const remarks[] = {
        [HATS_LOG_NOT_COMPARED] = "The log was not compared: this verdict is on the bundle alone.",
        [HATS_LOG_EXCERPT_COMPARED] = "The log was not compared, only an excerpt of it.",
        [HATS_LOG_COMPARED] = NULL,
    };
    const bool is_accepted =
        result->verdict == HATS_VERDICT_VERIFIED || result->verdict == HATS_VERDICT_PARTIAL;
    /* Behind a foreign core the profile is another, but only a HATS bundle has a seal's status. */
    const bool has_log = result->is_hats_bundle || result->seal_status != HATS_SEAL_UNSTATED;
    return is_accepted && has_log ? remarks[hats_log_comparison_of(result)] : NULL;
}

/* Only the seal signs the header, and anyone can put a seal of their own on another's nodes. */
const char *hats_attributes_heading(const hats_result_view *result) {
    if (json_object_size(result->attributes) == 0 || !hats_verdicts[result->verdict].is_judgement) {
        return NULL;
    }
    if (result->seal_status != HATS_SEAL_VALID) {
        return "Attributes that are NOT signed";
    }
    return result->answers[HATS_VIEW_TRUSTED].tone == HATS_TONE_GOOD
               ? "Signed attributes"
               : "Attributes whose signer is not established";
}

static const char *const outcomes[] = {[HATS_TONE_OPEN] = HATS_RULE_UNDECIDED,
                                       [HATS_TONE_GOOD] = HATS_RULE_PASSED,
                                       [HATS_TONE_BAD] = HATS_RULE_FAILED};

/* Findings that were counted but not kept name no stage, so they leave every stage in doubt. */
static hats_tone tone_of_stage(const hats_result_view *result, hats_bytes id) {
    const bool may_hide_one =
        result->verdict != HATS_VERDICT_VERIFIED && json_object_size(result->omitted) > 0;
    hats_tone tone = may_hide_one ? HATS_TONE_OPEN : HATS_TONE_GOOD;
    for (size_t i = 0; tone != HATS_TONE_BAD && i < json_array_size(result->failures); i++) {
        const hats_finding_view finding = hats_finding_at(result->failures, i);
        if (hats_bytes_equal(finding.stage, id)) {
            tone = finding.is_failure ? HATS_TONE_BAD : HATS_TONE_OPEN;
        }
    }
    return tone;
}

static hats_added_check check_of_stage(const hats_result_view *result,
                                       const hats_stage_view *stage) {
    const hats_tone tone = stage->is_skipped ? HATS_TONE_OPEN : tone_of_stage(result, stage->id);
    return (hats_added_check){false, stage->id, stage->version,
                              stage->is_skipped ? "skipped" : outcomes[tone], tone};
}

static hats_added_check check_of_rule(const json_t *rules, size_t index) {
    const hats_rule_view rule = hats_rule_at(rules, index);
    return (hats_added_check){true, rule.code, {0}, outcomes[rule.tone], rule.tone};
}

size_t hats_added_checks(const hats_result_view *result, hats_added_check_visitor *visit,
                         void *context) {
    size_t count = 0;
    if (!hats_verdicts[result->verdict].is_judgement) {
        return 0;
    }
    for (size_t i = 0; i < json_array_size(result->stages) && i < MOST_STAGES; i++) {
        const hats_stage_view stage = hats_stage_at(result->stages, i);
        const json_t *rules = json_object_get(stage.facts, HATS_FACT_RULES);
        const size_t own = stage.is_third_party ? 1 : json_array_size(rules);
        for (size_t j = 0; visit != NULL && j < own; j++) {
            const hats_added_check check =
                stage.is_third_party ? check_of_stage(result, &stage) : check_of_rule(rules, j);
            visit(context, &check);
        }
        count += own;
    }
    return count;
}
