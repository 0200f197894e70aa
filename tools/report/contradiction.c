#include "contradiction.h"

#include "log/digest.h"
#include "remarks.h"
#include "result/members.h"
#include "json/access.h"

typedef struct {
    const hats_result_view *result;
    bool is_pass; /* or else PARTIAL */

    /* A third party's stage may answer no without a finding, and in the core may state any fact. */
    bool has_third_party;
    bool has_foreign_core;
} claim;

static bool findings_agree(const claim *c) {
    const hats_result_view *result = c->result;
    for (size_t i = 0; i < json_array_size(result->failures); i++) {
        if (!hats_finding_at(result->failures, i).is_undecided) {
            return false;
        }
    }
    for (size_t i = 0; i < json_array_size(result->warnings); i++) {
        if (!hats_finding_at(result->warnings, i).is_warning) {
            return false;
        }
    }
    const bool has_reason =
        json_array_size(result->failures) > 0 || result->frame_result == HATS_VERDICT_PARTIAL;
    return result->error.data == NULL && (c->is_pass || has_reason);
}

/* The first findings of each code are kept, so a code that is only counted lost them to an edit. */
static bool omitted_agree(const claim *c) {
    const json_t *const lists[] = {c->result->failures, c->result->warnings};
    if (json_object_size(c->result->omitted) == 0) {
        return true;
    }
    json_t *unexplained = json_copy(c->result->omitted);
    /* json_copy drops members when memory runs out. */
    const bool is_copied = json_object_size(unexplained) == json_object_size(c->result->omitted);
    for (size_t list = 0; list < HATS_COUNT(lists); list++) {
        for (size_t i = 0; json_object_size(unexplained) > 0 && i < json_array_size(lists[list]);
             i++) {
            json_object_del(unexplained, hats_view_text(hats_finding_at(lists[list], i).code));
        }
    }
    const bool agree = is_copied && json_object_size(unexplained) == 0;
    json_decref(unexplained);
    return agree;
}

static bool frame_agrees(const claim *c) {
    const hats_result_view *result = c->result;
    if (json_is_null(json_object_get(result->json, HATS_RESULT_FRAME_HASH)) ||
        json_is_null(json_object_get(result->json, HATS_RESULT_RUN_DIGEST))) {
        return false;
    }
    if (json_object_get(result->json, HATS_RESULT_FRAME_RESULT) == NULL) {
        return true;
    }
    return result->frame_result == HATS_VERDICT_VERIFIED || result->frame_result == result->verdict;
}

/* A HATS bundle passes with a question left open only where the result shows why. */
static bool may_be_open(const hats_result_view *result, hats_view_question question) {
    const bool was_trust_asked =
        !hats_bytes_is(result->answers[HATS_VIEW_TRUSTED].detail, HATS_ANSWER_NOT_CHECKED);
    if (question != HATS_VIEW_COMPLETE) {
        return question == HATS_VIEW_TRUSTED && !was_trust_asked;
    }
    if (!result->is_sealed) {
        return json_array_size(result->warnings) > 0 || !was_trust_asked;
    }
    return hats_log_comparison_of(result) == HATS_LOG_EXCERPT_COMPARED;
}

static bool answers_agree(const claim *c) {
    const bool needs_yes = c->is_pass && (c->result->is_hats_bundle || c->result->is_trail);
    for (hats_view_question question = 0; question < HATS_VIEW_QUESTIONS; question++) {
        const hats_answer_view answer = c->result->answers[question];
        if (!answer.is_given || answer.tone == HATS_TONE_GOOD || c->has_third_party) {
            continue;
        }
        if (answer.tone == HATS_TONE_BAD || (needs_yes && !may_be_open(c->result, question))) {
            return false;
        }
    }
    return true;
}

static bool is_all(int64_t part, int64_t total) {
    return part < 0 || total < 0 || part == total;
}

static bool counts_agree(const claim *c) {
    const hats_result_view *result = c->result;
    if (result->frame_result == HATS_VERDICT_PARTIAL || c->has_foreign_core) {
        return true;
    }
    /* Other evidence can be accepted as unsigned, and then none of its signatures is checked. */
    const bool is_unsigned = !result->is_hats_bundle && !result->is_trail &&
                             result->signatures_valid == 0 &&
                             result->answers[HATS_VIEW_TRUSTED].tone != HATS_TONE_GOOD;
    return is_all(result->nodes_verified, result->nodes_total) &&
           (is_unsigned || is_all(result->signatures_valid, result->signatures_total));
}

static bool has_failed_part(const json_t *timeline) {
    const json_t *parts = json_object_get(timeline, HATS_RESULT_PARTS);
    bool found = json_is_array(json_object_get(timeline, HATS_RESULT_FIRST_FAILURE));
    for (size_t i = 0; i < json_array_size(parts); i++) {
        found |= json_integer_value(json_array_get(json_array_get(parts, i), 1)) != 0;
    }
    return found;
}

static bool chain_agrees(const claim *c) {
    const hats_result_view *result = c->result;
    if (c->has_foreign_core) {
        return true;
    }
    if (result->is_chain_broken || result->seal_status == HATS_SEAL_INVALID ||
        has_failed_part(result->timeline)) {
        return false;
    }
    if (result->frame_result == HATS_VERDICT_PARTIAL || result->seal_status == HATS_SEAL_UNSTATED) {
        return true;
    }
    return result->seal_status == (result->is_sealed ? HATS_SEAL_VALID : HATS_SEAL_ABSENT);
}

/* The reader's and the frame's facts are also members of the result; the frame's come last. */
static bool is_repeated(const claim *c, const hats_stage_view *stage, const json_t *later_facts) {
    const char *name = NULL;
    const json_t *fact = NULL;
    json_object_foreach(stage->facts, name, fact) {
        const json_t *member = json_object_get(c->result->json, name);
        if (member != NULL && json_object_get(later_facts, name) == NULL &&
            !json_equal(fact, member)) {
            return false;
        }
    }
    return true;
}

static bool extension_agrees(const claim *c, const hats_stage_view *stage) {
    static const char *const differences[] = {HATS_FACT_ENTRIES_CHANGED, HATS_FACT_ENTRIES_INSERTED,
                                              HATS_FACT_ENTRIES_REMOVED};
    const json_t *rules = json_object_get(stage->facts, HATS_FACT_RULES);
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const hats_tone tone = hats_rule_at(rules, i).tone;
        if (tone == HATS_TONE_BAD || (c->is_pass && tone != HATS_TONE_GOOD)) {
            return false;
        }
    }
    for (size_t i = 0; i < HATS_COUNT(differences); i++) {
        if (hats_member_number(stage->facts, differences[i]) > 0) {
            return false;
        }
    }
    return !c->is_pass || hats_member_number(stage->facts, HATS_FACT_ENTRIES_UNSEALED) <= 0;
}

static bool stages_agree(const claim *c) {
    const json_t *stages = c->result->stages;
    hats_stage_view frame = {0};
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const hats_stage_view stage = hats_stage_at(stages, i);
        if (hats_bytes_is(stage.role, "frame")) {
            frame = stage;
        } else if (!stage.is_third_party && !extension_agrees(c, &stage)) {
            return false;
        }
    }
    const hats_stage_view reader = hats_stage_at(stages, 0);
    return c->has_foreign_core ||
           (is_repeated(c, &frame, NULL) && is_repeated(c, &reader, frame.facts));
}

const char *hats_result_contradiction(const hats_result_view *result) {
    static const struct {
        bool (*agree)(const claim *c);
        const char *what;
    } parts[] = {
        {frame_agrees, "its frame result or digests"},
        {answers_agree, "its answers"},
        {counts_agree, "its counts of nodes or signatures"},
        {chain_agrees, "what it says of the chain or the seal"},
        {omitted_agree, "the findings that it only counts"},
        {stages_agree, "the facts of its stages"},
    };
    claim c = {.result = result, .is_pass = result->verdict == HATS_VERDICT_VERIFIED};
    if (!result->is_sound) {
        return "its exit code, error or failures";
    }
    if (!c.is_pass && result->verdict != HATS_VERDICT_PARTIAL) {
        return NULL;
    }
    if (!findings_agree(&c)) {
        return "its error, failures or warnings";
    }
    for (size_t i = 0; i < json_array_size(result->stages); i++) {
        const hats_stage_view stage = hats_stage_at(result->stages, i);
        c.has_third_party |= stage.is_third_party;
        c.has_foreign_core |= stage.is_foreign_core;
    }
    for (size_t i = 0; i < HATS_COUNT(parts); i++) {
        if (!parts[i].agree(&c)) {
            return parts[i].what;
        }
    }
    return NULL;
}

/* A bundle that could not be read has no links, and is an error in any case. */
static hats_verdict best_of_link(const hats_result_view *before, const hats_result_view *after) {
    const hats_bytes previous =
        hats_string_bytes(json_object_get(after->attributes, HATS_ATTRIBUTE_PREVIOUS));
    if (before->content_hash.data == NULL || after->content_hash.data == NULL) {
        return HATS_VERDICT_VERIFIED;
    }
    if (!hats_bytes_is_any_case(previous, hats_view_text(before->content_hash)) ||
        !hats_bytes_equal(before->tenant_id, after->tenant_id)) {
        return HATS_VERDICT_FAILED;
    }
    return after->is_sealed ? HATS_VERDICT_VERIFIED : HATS_VERDICT_PARTIAL;
}

void hats_series_bound_add(hats_series_bound *bound, json_t *bundle) {
    const hats_result_view before = hats_result_view_of(bound->last);
    const hats_result_view after = hats_result_view_of(bundle);
    bound->exit_code = hats_worse_exit_code(bound->exit_code, after.exit_code);
    bound->exit_code = hats_worse_exit_code(bound->exit_code,
                                            hats_verdicts[best_of_link(&before, &after)].exit_code);
    json_decref(bound->last);
    bound->last = json_incref(bundle);
}
