#include "judge.h"

#include "canon/text.h"
#include "canon/time.h"

#include <inttypes.h>

/* Why an item cannot be judged. Starts as {0}, for none. */
typedef struct {
    bool is_hidden;     /* its node does not tell its action or time */
    const char *member; /* or: the member that could not be used */
    const hats_pointer_value *value;
    const char *wanted;
    bool is_time; /* what is hidden */
} obstacle;

typedef struct {
    hats_rule_judge *judge;
    const hats_rule_item *item;
    obstacle obstacle;
    const char *action; /* once it has been read */
    char action_room[HATS_TEXT_MAX + 1];
} trial;

void hats_judge_blind_spot(hats_rule_judge *judge) {
    judge->has_blind_spot = true;
    judge->is_after_blind_spot = true;
}

hats_rc hats_judge_undecided(hats_rule_judge *judge, const char *code, const hats_record *record,
                             const char *reason) {
    hats_judge_blind_spot(judge);
    judge->undecided++;
    return hats_report(
        judge->stage,
        (hats_finding){
            .severity = HATS_UNDECIDED,
            .code = code,
            .record = record,
            .field = judge->rule->code,
            .message = hats_phrase("%s cannot be evaluated: %s.", judge->rule->code, reason).text});
}

/* Empty for a node. */
static hats_phrase_text show_place(const hats_rule_item *item) {
    const hats_rule_place *place = &item->place;
    if (place->source != NULL) {
        return hats_phrase("line %" PRIu64 " of %s, recorded at %s", place->line,
                           hats_excerpt(hats_value_bytes(place->source)).text,
                           hats_time_format(place->time).text);
    }
    return place->line != 0 ? hats_phrase("line %" PRIu64 " of the log", place->line)
                            : (hats_phrase_text){""};
}

static hats_phrase_text explain(const obstacle *o) {
    const hats_excerpt_text member = hats_excerpt(hats_bytes_of(o->member));
    switch (o->value->outcome) {
    case HATS_POINTER_MISSING:
        return hats_phrase("has no member %s%s", member.text,
                           strchr(member.text, '.') != NULL ? " (a nested one is written /a/b)"
                                                            : "");
    case HATS_POINTER_AMBIGUOUS:
        return hats_phrase("has the member %s more than once", member.text);
    case HATS_POINTER_FOUND:
        return hats_phrase("has for %s %s (%s), not %s", member.text,
                           hats_json_describe(o->value->type), hats_excerpt(o->value->text).text,
                           o->wanted);
    default:
        return hats_phrase("is not one JSON value of at most 1 MiB");
    }
}

static hats_rc report_obstacle(const trial *t) {
    hats_rule_judge *judge = t->judge;
    if (!t->obstacle.is_hidden) {
        return hats_judge_undecided(judge, "RULES_ENTRY_UNUSABLE", t->item->record,
                                    hats_phrase("%s%s %s", show_place(t->item).text,
                                                t->item->place.source != NULL ? "," : "",
                                                explain(&t->obstacle).text)
                                        .text);
    }
    hats_judge_blind_spot(judge);
    if (judge->has_said_hidden) {
        return HATS_OK;
    }
    judge->has_said_hidden = true;
    return hats_judge_undecided(
        judge, "RULES_ACTIONS_HIDDEN", t->item->record,
        t->item->place.source != NULL
            ? "a trail does not tell its lines' actions; name the member with action_at"
        : t->item->is_span ? "this node stands for log entries without telling their actions and "
                             "times; name those members with action_at and time_at, and give "
                             "--payloads"
        : t->obstacle.is_time
            ? "this node has the time of what came before it, as it would if its entry's was not "
              "found in sealing; give --payloads, and if need be name the member with time_at"
            : "this node's action was not found in sealing; name the member with action_at, and "
              "give --payloads");
}

static hats_rc fail(hats_rule_judge *judge, const char *place, hats_finding finding) {
    const hats_rule *rule = judge->rule;
    const hats_phrase_text located = hats_phrase("%s (%s)", rule->message, place);
    judge->failures++;
    finding.severity = HATS_FAILURE;
    finding.code = rule->code;
    finding.expected = finding.expected != NULL ? finding.expected : rule->expected;
    finding.message = place[0] != '\0' ? located.text : rule->message;
    return hats_report(judge->stage, finding);
}

static const char *action_field(const hats_rule *rule) {
    return rule->action.member != NULL ? rule->action.member : "action_type";
}

static const char *time_field(const hats_rule *rule) {
    return rule->time.member != NULL ? rule->time.member : "timestamp";
}

static bool is_string(const hats_pointer_value *value) {
    return value->outcome == HATS_POINTER_FOUND && value->type == HATS_JSON_STRING;
}

/* These three leave an obstacle in the trial when they cannot tell. */
static bool read_action(trial *t) {
    const hats_rule_source *source = &t->judge->rule->action;
    if (source->member == NULL) {
        t->action = t->item->action;
        t->obstacle = t->action != NULL ? t->obstacle : (obstacle){.is_hidden = true};
        return t->action != NULL;
    }
    const hats_pointer_value *value = &t->item->values[source->slot];
    if (is_string(value) && hats_text_normalise(value->text, t->action_room) == NULL) {
        t->action = t->action_room;
        return true;
    }
    t->obstacle =
        (obstacle){.member = source->member, .value = value, .wanted = "the name of an action"};
    return false;
}

static bool read_time(trial *t, int64_t *time) {
    const hats_rule_source *source = &t->judge->rule->time;
    if (source->member == NULL) {
        *time = t->item->time;
        t->obstacle = (obstacle){.is_hidden = true, .is_time = true};
        return t->item->has_time;
    }
    const hats_pointer_value *value = &t->item->values[source->slot];
    t->obstacle = (obstacle){
        .member = source->member, .value = value, .wanted = "an ISO 8601 time with a zone"};
    return is_string(value) &&
           hats_time_parse(value->text, HATS_TIME_ANY_ISO | HATS_TIME_CUT_FRACTION, 0, time) ==
               NULL;
}

/* One condition that does not hold settles it, whatever the others do, and is given in `*broken`.
 */
static hats_truth test_all(trial *t, const hats_conditions *conditions,
                           const hats_condition **broken) {
    hats_truth all = HATS_HOLDS;
    for (size_t i = 0; i < conditions->count; i++) {
        const hats_condition *condition = &conditions->items[i];
        const hats_pointer_value *value = &t->item->values[condition->slot];
        const hats_truth truth = hats_condition_test(condition, value);
        if (truth == HATS_DOES_NOT_HOLD) {
            *broken = condition;
            return truth;
        }
        if (truth == HATS_UNSETTLED && all == HATS_HOLDS) {
            t->obstacle = (obstacle){.member = condition->member,
                                     .value = value,
                                     .wanted = hats_json_describe(condition->type)};
            all = truth;
        }
    }
    return all;
}

static hats_truth is_selected(trial *t) {
    const hats_rule *rule = t->judge->rule;
    const hats_condition *broken = NULL;
    const hats_truth when = test_all(t, &rule->when, &broken);
    if (when == HATS_DOES_NOT_HOLD || rule->only.count == 0) {
        return when;
    }
    if (!read_action(t)) {
        return HATS_UNSETTLED;
    }
    return hats_actions_have(&rule->only, t->action) ? when : HATS_DOES_NOT_HOLD;
}

static void note_examined(const trial *t) {
    hats_rule_judge *judge = t->judge;
    judge->examined++;
    judge->is_after_blind_spot = false;
    judge->last_record = *t->item->record;
    judge->last_record.kind = "node";
    judge->last_record.label = NULL;
    if (judge->rule->kind == HATS_RULE_LAST || judge->rule->kind == HATS_RULE_MAX_LAST_AGE) {
        judge->last_place = show_place(t->item);
    }
}

/* For the lists that let an action through by not having it. */
static hats_rc warn_of_case(const trial *t, const hats_actions *actions) {
    hats_rule_judge *judge = t->judge;
    const char *near = judge->has_said_case || t->action == NULL
                           ? NULL
                           : hats_actions_in_other_case(actions, t->action);
    if (near == NULL) {
        return HATS_OK;
    }
    judge->has_said_case = true;
    return hats_report(
        judge->stage,
        (hats_finding){.severity = HATS_WARNING,
                       .code = "RULES_CASE_DIFFERS",
                       .record = t->item->record,
                       .field = judge->rule->code,
                       .expected = near,
                       .actual = t->action,
                       .message = hats_phrase("%s passed over an action that differs only in case "
                                              "from one that it names.",
                                              judge->rule->code)
                                      .text});
}

static hats_rc judge_action(trial *t) {
    hats_rule_judge *judge = t->judge;
    const hats_rule *rule = judge->rule;
    if (t->action == NULL && !read_action(t)) {
        return report_obstacle(t);
    }
    if (rule->kind == HATS_RULE_FORBID || rule->kind == HATS_RULE_BEFORE) {
        HATS_TRY(warn_of_case(t, rule->kind == HATS_RULE_FORBID ? &rule->actions : &rule->later));
    }
    const bool is_listed = hats_actions_have(&rule->actions, t->action);
    bool holds = rule->kind == HATS_RULE_FORBID ? !is_listed : is_listed;
    if (rule->kind == HATS_RULE_BEFORE) {
        const bool is_later = hats_actions_have(&rule->later, t->action);
        holds = judge->has_seen_earlier || judge->has_blind_spot || !is_later;
        judge->has_seen_later |= is_later;
        judge->has_seen_earlier |= is_listed;
        if (!holds && judge->has_unseen_past) {
            note_examined(t);
            return hats_judge_undecided(
                judge, "RULES_LOG_NEEDED", t->item->record,
                hats_phrase("what must come before %s, may lie before the period",
                            show_place(t->item).text)
                    .text);
        }
    } else if (rule->kind == HATS_RULE_LAST) {
        judge->is_last_action_wanted = is_listed;
        judge->last_action = hats_excerpt(hats_bytes_of(t->action));
        holds = true;
    }
    note_examined(t);
    return holds ? HATS_OK
                 : fail(judge, show_place(t->item).text,
                        (hats_finding){.record = t->item->record,
                                       .field = action_field(rule),
                                       .actual = t->action});
}

static hats_phrase_text show_duration(int64_t milliseconds) {
    return milliseconds % 1000 == 0 ? hats_phrase("%" PRId64 "s", milliseconds / 1000)
                                    : hats_phrase("%" PRId64 "ms", milliseconds);
}

static hats_rc judge_time(trial *t) {
    hats_rule_judge *judge = t->judge;
    const hats_rule *rule = judge->rule;
    int64_t time = 0;
    if (!read_time(t, &time)) {
        return report_obstacle(t);
    }
    /* Dated far enough ahead, an entry would stay fresh for ever. `temporal` sees only nodes. */
    if (rule->kind != HATS_RULE_MAX_GAP && rule->time.member != NULL &&
        time > hats_logical_time(judge->stage) + HATS_FUTURE_ALLOWANCE_MS) {
        return hats_judge_undecided(judge, "RULES_ENTRY_UNUSABLE", t->item->record,
                                    hats_phrase("%s is dated more than 300 s after the "
                                                "logical timestamp, and so has no age",
                                                show_place(t->item).text)
                                        .text);
    }
    int64_t elapsed = 0;
    if (rule->kind == HATS_RULE_MAX_AGE) {
        elapsed = hats_logical_time(judge->stage) - time;
    } else if (rule->kind == HATS_RULE_MAX_GAP && judge->examined > 0 &&
               !judge->is_after_blind_spot) {
        elapsed = time > judge->last_time ? time - judge->last_time : judge->last_time - time;
    }
    judge->last_time = time;
    note_examined(t);
    return elapsed <= (int64_t)rule->most
               ? HATS_OK
               : fail(judge, show_place(t->item).text,
                      (hats_finding){.record = t->item->record,
                                     .field = time_field(rule),
                                     .actual = show_duration(elapsed).text});
}

static hats_rc judge_members(trial *t) {
    const hats_condition *broken = NULL;
    if (test_all(t, &t->judge->rule->required, &broken) == HATS_UNSETTLED) {
        return report_obstacle(t);
    }
    note_examined(t);
    return broken == NULL
               ? HATS_OK
               : fail(t->judge, show_place(t->item).text,
                      (hats_finding){.record = t->item->record,
                                     .field = broken->member,
                                     .expected = broken->test,
                                     .actual =
                                         hats_excerpt(t->item->values[broken->slot].text).text});
}

static hats_rc judge_count(trial *t) {
    if (t->item->is_span && !t->judge->rule->is_over_entries) {
        t->obstacle = (obstacle){.is_hidden = true};
        return report_obstacle(t);
    }
    note_examined(t);
    return HATS_OK;
}

hats_rc hats_judge_item(hats_rule_judge *judge, const hats_rule_item *item) {
    if (judge->rule->kind == HATS_RULE_FIRST && (judge->examined > 0 || judge->has_blind_spot)) {
        return HATS_OK;
    }
    trial t; /* its room for an action is too large to clear for every item */
    t.judge = judge;
    t.item = item;
    t.obstacle = (obstacle){.is_hidden = true};
    t.action = NULL;
    const hats_truth selected = is_selected(&t);
    if (selected != HATS_HOLDS) {
        return selected == HATS_UNSETTLED ? report_obstacle(&t)
                                          : warn_of_case(&t, &judge->rule->only);
    }
    switch (judge->rule->kind) {
    case HATS_RULE_COUNT:
        return judge_count(&t);
    case HATS_RULE_MAX_GAP:
    case HATS_RULE_MAX_AGE:
    case HATS_RULE_MAX_LAST_AGE:
        return judge_time(&t);
    case HATS_RULE_REQUIRE:
        return judge_members(&t);
    default:
        return judge_action(&t);
    }
}

static hats_rc finish_count(hats_rule_judge *judge) {
    const hats_rule *rule = judge->rule;
    if (judge->examined <= rule->most &&
        (judge->examined >= rule->least || judge->has_blind_spot)) {
        return HATS_OK;
    }
    return fail(
        judge, "",
        (hats_finding){.field = "count",
                       .actual = hats_phrase("%s%" PRIu64, judge->has_blind_spot ? "at least " : "",
                                             judge->examined)
                                     .text});
}

static hats_rc finish_end(hats_rule_judge *judge) {
    const hats_rule *rule = judge->rule;
    if (judge->is_after_blind_spot) {
        return HATS_OK;
    }
    if (judge->examined == 0) {
        return fail(judge, "", (hats_finding){.actual = "nothing"});
    }
    const int64_t age = hats_logical_time(judge->stage) - judge->last_time;
    if (rule->kind == HATS_RULE_LAST && !judge->is_last_action_wanted) {
        return fail(judge, judge->last_place.text,
                    (hats_finding){.record = &judge->last_record,
                                   .field = action_field(rule),
                                   .actual = judge->last_action.text});
    }
    if (rule->kind == HATS_RULE_MAX_LAST_AGE && age > (int64_t)rule->most) {
        return fail(judge, judge->last_place.text,
                    (hats_finding){.record = &judge->last_record,
                                   .field = time_field(rule),
                                   .actual = show_duration(age).text});
    }
    return HATS_OK;
}

/* A misspelt `for`, `when` or later action would otherwise pass unnoticed. */
static hats_rc warn_unless(bool has_applied, const hats_rule_judge *judge) {
    if (has_applied || judge->has_blind_spot || judge->failures > 0) {
        return HATS_OK;
    }
    return hats_report(
        judge->stage,
        (hats_finding){.severity = HATS_WARNING,
                       .code = "RULES_NOTHING_SELECTED",
                       .field = judge->rule->code,
                       .message = hats_phrase("%s holds only because nothing fell under it.",
                                              judge->rule->code)
                                      .text});
}

hats_rc hats_judge_finish(hats_rule_judge *judge) {
    switch (judge->rule->kind) {
    case HATS_RULE_COUNT:
        HATS_TRY(finish_count(judge));
        return warn_unless(judge->examined > 0 || judge->rule->most == 0, judge);
    case HATS_RULE_FIRST:
    case HATS_RULE_LAST:
    case HATS_RULE_MAX_LAST_AGE:
        return finish_end(judge);
    case HATS_RULE_BEFORE:
        return warn_unless(judge->has_seen_later, judge);
    default:
        return warn_unless(judge->examined > 0, judge);
    }
}
