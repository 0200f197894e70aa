/* The extension `rules`: feeds each rule the nodes of a bundle, or the log entries that the stage
 * `payload` found to match them, or the lines of a trail. */
#include "crypto/hash.h"
#include "declarations.h"
#include "judge.h"
#include "log/digest.h"
#include "node_time.h"
#include "result/members.h"
#include "yaml/document.h"

#include <stdlib.h>

typedef struct {
    hats_rule_set set;
    hats_rule_judge judges[HATS_MAX_RULES];
    hats_pointer_finder *finder; /* NULL if no rule names a member */
    hats_pointer_value not_json[HATS_MAX_RULE_MEMBERS];
    hats_node_times times;
    bool is_trail; /* so every rule is over lines, and they come in records of their own */
    bool needs_entries;
    bool derives_actions; /* so a node's UNKNOWN stands for an action that was not found */
    bool has_nodes;
    bool has_malformed_node;
    bool lacks_entries;
} referee;

static hats_rc add_file(hats_stage *stage, hats_rule_set *set, const hats_value *path) {
    if (!hats_is_present(path)) {
        return HATS_OK;
    }
    hats_value file;
    hats_error error;
    HATS_TRY(stage->host->read_file(stage, path, HATS_YAML_MAX_SIZE, &file));
    return hats_rules_add_file(set, hats_value_bytes(&file), &error)
               ? HATS_OK
               : hats_stage_fail(stage, path->as.text, &error);
}

static hats_rc read_rules(hats_stage *stage, hats_rule_set *set) {
    const hats_value *listed = hats_setting(stage, "rules");
    hats_error error;
    if (hats_is_present(listed) && !hats_rules_add(set, listed, &error)) {
        return hats_stage_fail(stage, NULL, &error);
    }
    HATS_TRY(add_file(stage, set, hats_setting(stage, "file")));
    HATS_TRY(add_file(stage, set, hats_option(stage, "rules")));
    return set->count > 0
               ? HATS_OK
               : hats_refuse_setting(
                     stage, listed,
                     "it has no rule; give --rules FILE, or \"rules\" or \"file\" under \"with\"");
}

static hats_rc open_referee(hats_stage *stage, void **instance) {
    HATS_TRY(hats_stage_allocate(stage, sizeof(referee), instance));
    referee *r = *instance;
    HATS_TRY(read_rules(stage, &r->set));
    r->derives_actions =
        hats_is_present(hats_get(hats_header(stage, "attributes"), HATS_ATTRIBUTE_ACTION));
    HATS_TRY(hats_node_times_open(&r->times, stage));
    r->is_trail = hats_is_trail(stage);
    for (size_t i = 0; i < r->set.count; i++) {
        r->set.rules[i].is_over_entries |= r->is_trail;
        r->judges[i] = (hats_rule_judge){.stage = stage, .rule = &r->set.rules[i]};
        r->needs_entries |= r->set.rules[i].is_over_entries;
    }
    if (r->set.pointer_count == 0) {
        return HATS_OK;
    }
    for (size_t i = 0; i < r->set.pointer_count; i++) {
        r->not_json[i].outcome = HATS_POINTER_NOT_JSON;
    }
    r->finder = hats_pointer_finder_new(r->set.pointers, r->set.pointer_count);
    return r->finder != NULL ? HATS_OK : hats_stage_out_of_memory(stage);
}

static hats_rc judge_by_all(referee *r, const hats_rule_item *item, bool is_entry) {
    for (size_t i = 0; i < r->set.count; i++) {
        if (r->set.rules[i].is_over_entries == is_entry) {
            HATS_TRY(hats_judge_item(&r->judges[i], item));
        }
    }
    return HATS_OK;
}

static void note_missing_entries(referee *r) {
    r->lacks_entries = true;
    for (size_t i = 0; i < r->set.count; i++) {
        if (r->set.rules[i].is_over_entries) {
            hats_judge_blind_spot(&r->judges[i]);
        }
    }
}

static hats_rc judge_entry(hats_stage *stage, referee *r, hats_rule_item item,
                           const hats_value *entry) {
    const hats_value *bytes = hats_get(entry, "bytes");
    hats_error error;
    item.place.line = (uint64_t)hats_get(entry, "line")->as.integer;
    item.values = r->not_json;
    if (r->finder != NULL && hats_is_present(bytes)) {
        item.values = hats_pointer_find(r->finder, hats_value_bytes(bytes), &error);
    }
    return item.values != NULL ? judge_by_all(r, &item, true)
                               : hats_stage_fail(stage, NULL, &error);
}

static hats_rc judge_lines(hats_stage *stage, referee *r, const hats_record *record) {
    const hats_value *entries = hats_field(stage, record, "payload.entries");
    for (size_t i = 0; i < entries->size; i++) {
        const hats_value *entry = &entries->as.items[i];
        const int64_t time = hats_get(entry, "time")->as.integer;
        const hats_rule_item item = {.record = record,
                                     .time = time,
                                     .has_time = true,
                                     .place = {.source = hats_get(entry, "source"), .time = time}};
        if (hats_is_true(hats_get(entry, "is_hidden"))) {
            note_missing_entries(r);
        } else {
            HATS_TRY(judge_entry(stage, r, item, entry));
        }
    }
    return HATS_OK;
}

/* Where a node lacks some of its entries, they are taken to lie around each one that it has. */
static hats_rc judge_entries(hats_stage *stage, referee *r, hats_rule_item item, size_t sealed) {
    const hats_value *entries = hats_field(stage, item.record, "payload.entries");
    const size_t count = entries->type == HATS_LIST ? entries->size : 0;
    for (size_t i = 0;; i++) {
        if (count != sealed) {
            note_missing_entries(r);
        }
        if (i == count) {
            return HATS_OK;
        }
        HATS_TRY(judge_entry(stage, r, item, &entries->as.items[i]));
    }
}

static hats_rc judge_node(hats_stage *stage, referee *r, const hats_record *record) {
    const hats_value *action = hats_field(stage, record, "action_type");
    const hats_value *time = hats_field(stage, record, "timestamp");
    if (record->is_malformed || action->type != HATS_TEXT || time->type != HATS_TIME) {
        r->has_malformed_node = true;
        for (size_t i = 0; i < r->set.count; i++) {
            hats_judge_blind_spot(&r->judges[i]);
        }
        return HATS_OK;
    }
    /* No signature covers `lines`, so a span is also known by its action. */
    const hats_value *lines = hats_field(stage, record, "lines");
    const bool is_named_span = hats_is_text(action, "LOG_SPAN");
    const bool is_span = is_named_span || hats_is_present(lines);
    hats_rule_item item = {.record = record, .time = time->as.integer, .is_span = is_span};
    HATS_TRY(hats_node_times_next(&r->times, stage, &item));
    if (is_named_span && hats_is_bytes(lines, 0)) {
        return HATS_OK;
    }
    const bool is_hidden = is_span || (r->derives_actions && hats_is_text(action, "UNKNOWN"));
    item.action = is_hidden ? NULL : action->as.text;
    HATS_TRY(judge_by_all(r, &item, false));
    return r->needs_entries
               ? judge_entries(stage, r, item,
                               hats_is_present(lines) ? lines->size / HATS_HASH_SIZE : 1)
               : HATS_OK;
}

static void note_start(hats_stage *stage, referee *r, const hats_record *first) {
    for (size_t i = 0; i < r->set.count; i++) {
        r->judges[i].has_unseen_past =
            first->id > 0 || hats_header(stage, "since")->as.integer != INT64_MIN;
    }
}

static hats_rc judge_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                           size_t count) {
    referee *r = instance;
    for (size_t i = 0; i < count; i++) {
        if (r->is_trail && !r->has_nodes) {
            note_start(stage, r, records[i]);
        }
        if (hats_is_kind(records[i], "node")) {
            r->has_nodes = true;
            HATS_TRY(r->is_trail ? judge_lines(stage, r, records[i])
                                 : judge_node(stage, r, records[i]));
        }
    }
    return HATS_OK;
}

static hats_rc report_blind_spots(hats_stage *stage, const referee *r, hats_rule_judge *judge) {
    if (!r->has_nodes || r->has_malformed_node) {
        return hats_judge_undecided(judge, "RULES_ACTIONS_HIDDEN", NULL,
                                    r->has_nodes ? "a node is malformed"
                                                 : "the evidence has no nodes");
    }
    if (!judge->rule->is_over_entries) {
        return HATS_OK;
    }
    if (!r->is_trail && !hats_is_true(hats_fact(stage, "payload.compared"))) {
        return hats_judge_undecided(judge, "RULES_LOG_NEEDED", NULL,
                                    "it needs the whole log; give that with --payloads");
    }
    return r->lacks_entries
               ? hats_judge_undecided(judge, "RULES_LOG_NEEDED", NULL,
                                      r->is_trail
                                          ? "the trail does not show all the lines in scope whole"
                                          : "the log lacks some sealed entries")
               : HATS_OK;
}

static hats_rc finish_rules(hats_stage *stage, void *instance) {
    referee *r = instance;
    hats_value *outcomes = hats_arena_array(&r->set.arena, r->set.count, sizeof *outcomes);
    hats_member(*members)[3] = hats_arena_array(&r->set.arena, r->set.count, sizeof *members);
    if (outcomes == NULL || members == NULL) {
        return hats_stage_out_of_memory(stage);
    }
    for (size_t i = 0; i < r->set.count; i++) {
        hats_rule_judge *judge = &r->judges[i];
        HATS_TRY(report_blind_spots(stage, r, judge));
        HATS_TRY(hats_judge_finish(judge));
        const char *result = judge->failures > 0    ? HATS_RULE_FAILED
                             : judge->undecided > 0 ? HATS_RULE_UNDECIDED
                                                    : HATS_RULE_PASSED;
        members[i][0] = (hats_member){HATS_RESULT_CODE, hats_make_text(judge->rule->code)};
        members[i][1] = (hats_member){HATS_RESULT_RESULT, hats_make_text(result)};
        members[i][2] = (hats_member){HATS_RESULT_EXAMINED, hats_make_count(judge->examined)};
        outcomes[i] = hats_make_map(members[i], HATS_COUNT(members[i]));
    }
    return hats_add_fact(stage, HATS_FACT_RULES, hats_make_list(outcomes, r->set.count));
}

static void close_referee(void *instance) {
    referee *r = instance;
    if (r->finder != NULL) {
        hats_pointer_finder_free(r->finder);
    }
    hats_node_times_close(&r->times);
    hats_arena_free(&r->set.arena);
    free(r);
}

static const hats_parameter settings[] = {
    {"rules", "LIST", "the rules themselves", 0},
    {"file", "FILE", "a file of rules", HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC},
    {0},
};

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "rules",
    .version = "1.0.0",
    .description = "Holds nodes and log entries against rules written in YAML",
    .flags = HATS_ROLE_EXTENSION | HATS_ORDERED,
    .fields =
        (const char *const[]){"attributes", "created_at", "origin", "since", "action_type",
                              "timestamp", "lines", "payload.entries", "payload.compared", NULL},
    .settings = settings,
    .options = hats_rules_options,
    .codes = hats_rules_codes,
    .readers = hats_rules_readers,
    .open = open_referee,
    .batch = judge_batch,
    .finish = finish_rules,
    .close = close_referee,
};
