/* Says how a run over many inputs was made: enough to repeat it, and to tell whether two shards
 * belong together. */
#include "command_plan.h"

#include "base/hex.h"
#include "canon/time.h"
#include "result/members.h"
#include "json/build.h"
#include "json/tree.h"

/* These change where or how fast results come, or name the inputs, or are given in a fixed form. */
static bool is_left_out(const char *flag) {
    static const char *const names[] = {"at",    "format",     "output", "jobs",
                                        "shard", "files-from", "journal"};
    bool found = false;
    for (size_t i = 0; i < HATS_COUNT(names); i++) {
        found |= strcmp(flag, names[i]) == 0;
    }
    return found;
}

/* Returns the words, or releases them and returns NULL. */
static json_t *with_flag(json_t *words, const char *name, const char *value) {
    if (value != NULL && strncmp(value, "--", 2) == 0) {
        return hats_with_item(words, hats_json_tree_printf("--%s=%s", name, value));
    }
    words = hats_with_item(words, hats_json_tree_printf("--%s", name));
    return value != NULL ? hats_with_item(words, hats_json_tree_printf("%s", value)) : words;
}

/* The first name in order that comes after `previous`; NULL if there is none. */
static const char *next_flag_name(const hats_arguments *arguments, const char *previous) {
    const char *next = NULL;
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const char *name = arguments->flags[i].name;
        next = strcmp(name, previous) > 0 && (next == NULL || strcmp(name, next) < 0) ? name : next;
    }
    return next;
}

static json_t *options_of(const hats_arguments *arguments, const char *time) {
    json_t *words = with_flag(json_array(), "at", time);
    for (const char *name = ""; (name = next_flag_name(arguments, name)) != NULL;) {
        for (size_t i = 0; i < arguments->flag_count && !is_left_out(name); i++) {
            if (strcmp(arguments->flags[i].name, name) == 0) {
                words = with_flag(words, name, arguments->flags[i].value);
            }
        }
    }
    return words;
}

static json_t *sources_of(const hats_arguments *arguments) {
    const char *list = hats_flag_value(arguments, "files-from");
    json_t *words = list != NULL ? with_flag(json_array(), "files-from", list) : json_array();
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *operand = arguments->operands[i];
        const bool looks_like_flag = operand[0] == '-' && operand[1] != '\0';
        words = hats_with_item(words,
                               hats_json_tree_printf("%s%s", looks_like_flag ? "./" : "", operand));
    }
    return json_array_size(words) > 0 ? words : hats_with_item(words, json_string("-"));
}

static json_t *notes_of(const hats_plan *plan, const hats_arguments *arguments) {
    const hats_inputs *inputs = &plan->inputs;
    json_t *notes = json_array();
    if (!plan->is_single && !hats_flag_given(arguments, "series")) {
        notes = hats_with_item(notes,
                               json_string("Whether a whole bundle is missing: each was verified "
                                           "by itself. Bundles that were sealed as a series can "
                                           "show it, with --series."));
    }
    if (!plan->is_single && plan->logs != NULL) {
        notes = hats_with_item(
            notes, hats_json_tree_printf(
                       "Whether every log has a bundle, beyond the files that are now in \"%s\".",
                       plan->logs->value));
    }
    if (inputs->passed_over > 0 && !plan->is_single) {
        notes = hats_with_item(notes,
                               hats_json_tree_printf("%zu other %s in the directories, such as %s: "
                                                     "only bundles named *.json, *.json.gz or "
                                                     "*.json.zst were taken.",
                                                     inputs->passed_over,
                                                     inputs->passed_over == 1 ? "entry" : "entries",
                                                     inputs->first_passed_over));
    }
    return notes;
}

json_t *hats_plan_describe(const hats_plan *plan, const hats_session *session, json_t *settings) {
    const hats_arguments *arguments = session->arguments;
    const hats_time_text time = hats_time_format(session->request.logical_time);
    json_t *shard = plan->shard_count == 0
                        ? json_null()
                        : json_pack("{sI sI}", HATS_RESULT_INDEX, (json_int_t)plan->shard_index,
                                    HATS_RESULT_COUNT, (json_int_t)plan->shard_count);
    return json_pack("{ss ss so so so sI ss so so sO}", HATS_RESULT_VERIFIER_VERSION,
                     hats_version(), HATS_RESULT_LOGICAL_TIMESTAMP, time.text, HATS_RESULT_OPTIONS,
                     options_of(arguments, time.text), HATS_RESULT_SOURCES, sources_of(arguments),
                     HATS_RESULT_SHARD, shard, HATS_RESULT_ALL_INPUTS,
                     (json_int_t)plan->inputs.all_count, HATS_RESULT_ALL_INPUTS_DIGEST,
                     hats_hex32(plan->inputs.all_digest).text, HATS_RESULT_SETTINGS, settings,
                     HATS_RESULT_NOT_CHECKED, notes_of(plan, arguments), HATS_RESULT_WARNINGS,
                     plan->warnings);
}
