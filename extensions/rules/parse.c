#include "rules.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/suggest.h"
#include "canon/duration.h"
#include "canon/text.h"
#include "yaml/document.h"

#include <inttypes.h>

#define fail_at(value, ...) hats_fail_at(p->error, (value)->line, 0, __VA_ARGS__)

typedef struct {
    hats_rule_set *set;
    hats_rule *rule;
    hats_error *error;
} parser;

/* The first of these are the demands, by hats_rule_kind. */
static const char *const rule_keys[] = {
    "allow",   "forbid",  "before",       "first",     "last",    "count",
    "max_gap", "max_age", "max_last_age", "require",   "code",    "message",
    "for",     "when",    "over",         "action_at", "time_at", NULL,
};

static bool expect_keys(parser *p, const hats_value *map, const char *const *known,
                        const char *what) {
    if (map->type != HATS_MAP) {
        return fail_at(map, "%s must be a map, with keys such as \"%s\"", what, known[0]);
    }
    for (size_t i = 0; i < map->size; i++) {
        const hats_member *member = &map->as.members[i];
        hats_suggestion suggestion = {.typed = member->name};
        size_t k = 0;
        for (; known[k] != NULL && strcmp(known[k], member->name) != 0; k++) {
            hats_suggestion_offer(&suggestion, known[k]);
        }
        if (known[k] == NULL) {
            return fail_at(&member->value, "%s has no key \"%s\"; %s", what,
                           hats_excerpt(hats_bytes_of(member->name)).text,
                           suggestion.nearest != NULL
                               ? hats_phrase("did you mean \"%s\"?", suggestion.nearest).text
                               : "see docs/guides/rules.md");
        }
    }
    return true;
}

static bool expect_text(parser *p, const hats_value *value, const char *key) {
    return (value->type == HATS_TEXT && value->size > 0) ||
           fail_at(value, "\"%s\" needs text here, not a list, a map or nothing", key);
}

static bool keep(parser *p, const char *text, const char **kept) {
    *kept = hats_arena_text(&p->set->arena, text);
    return *kept != NULL || hats_out_of_memory(p->error);
}

/* Gives a library's error the line of the value that it is about. */
static bool fail_within(parser *p, const hats_value *value) {
    p->error->line = value->line;
    p->error->column = 0;
    return false;
}

/* One value stands for a list of one. */
static hats_value as_list(const hats_value *value) {
    return value->type == HATS_LIST ? *value : hats_make_list(value, 1);
}

static bool read_actions(parser *p, const hats_value *value, const char *key,
                         hats_actions *actions) {
    const hats_value list = as_list(value);
    if (list.size == 0) {
        return fail_at(value, "\"%s\" needs at least one action", key);
    }
    *actions =
        (hats_actions){hats_arena_array(&p->set->arena, list.size, sizeof(char *)), list.size};
    if (actions->names == NULL) {
        return hats_out_of_memory(p->error);
    }
    for (size_t i = 0; i < list.size; i++) {
        const hats_value *item = &list.as.items[i];
        if (!expect_text(p, item, key)) {
            return false;
        }
        char name[HATS_TEXT_MAX + 1];
        const char *problem = hats_text_normalise(hats_value_bytes(item), name);
        if (problem != NULL) {
            return fail_at(item, "this cannot be the name of an action: %s", problem);
        }
        problem = hats_action_doubt(name, value->type == HATS_LIST);
        if (problem != NULL) {
            return fail_at(item, "%s", problem);
        }
        if (!keep(p, name, &actions->names[i])) {
            return false;
        }
    }
    hats_actions_sort(actions);
    return true;
}

static hats_phrase_text any_of(const hats_actions *actions) {
    hats_phrase_text text = hats_phrase("%s", hats_excerpt(hats_bytes_of(actions->names[0])).text);
    for (size_t i = 1; i < actions->count && i < 6; i++) {
        text = hats_phrase("%s or %s", text.text,
                           i < 5 ? hats_excerpt(hats_bytes_of(actions->names[i])).text : "...");
    }
    return text;
}

/* `member` is a JSON Pointer, which may lack its first slash. */
static bool find_slot(parser *p, const hats_value *at, const char *member, size_t *slot) {
    hats_rule_set *set = p->set;
    if (strlen(member) > HATS_ERROR_SIZE / 2) {
        return fail_at(at, "the name of a member may have at most %d bytes", HATS_ERROR_SIZE / 2);
    }
    const hats_phrase_text text = hats_phrase("%s%s", member[0] == '/' ? "" : "/", member);
    p->rule->is_over_entries = true;
    for (*slot = 0; *slot < set->pointer_count; ++*slot) {
        if (strcmp(set->pointer_texts[*slot], text.text) == 0) {
            return true;
        }
    }
    if (*slot == HATS_MAX_RULE_MEMBERS) {
        return fail_at(at, "the rules name more than %d different members", HATS_MAX_RULE_MEMBERS);
    }
    if (!keep(p, text.text, &set->pointer_texts[*slot]) ||
        !hats_pointer_parse(hats_bytes_of(set->pointer_texts[*slot]), &set->arena,
                            &set->pointers[*slot], p->error)) {
        return fail_within(p, at);
    }
    set->pointer_count++;
    return true;
}

static bool read_conditions(parser *p, const hats_value *value, const char *key,
                            hats_conditions *conditions) {
    const hats_value list = as_list(value);
    if (list.size == 0 || list.size > HATS_MAX_CONDITIONS) {
        return fail_at(value, "\"%s\" needs 1 to %d comparisons", key, HATS_MAX_CONDITIONS);
    }
    *conditions = (hats_conditions){
        hats_arena_array(&p->set->arena, list.size, sizeof(hats_condition)), list.size};
    if (conditions->items == NULL) {
        return hats_out_of_memory(p->error);
    }
    for (size_t i = 0; i < list.size; i++) {
        const hats_value *item = &list.as.items[i];
        hats_condition *condition = &conditions->items[i];
        if (!expect_text(p, item, key) ||
            !hats_condition_parse(item->as.text, &p->set->arena, condition, p->error) ||
            !find_slot(p, item, condition->member, &condition->slot)) {
            return fail_within(p, item);
        }
    }
    return true;
}

/* At most 18 digits, so that it fits an int64_t. */
static bool take_whole_number(hats_bytes *text, uint64_t *number) {
    const hats_bytes digits = hats_take_digits(text);
    return digits.size <= 18 && hats_number_parse(digits, INT64_MAX, number);
}

static bool read_bound(parser *p, const hats_value *value, uint64_t *bound) {
    hats_bytes text = hats_value_bytes(value);
    return !hats_is_present(value) || (take_whole_number(&text, bound) && text.size == 0) ||
           fail_at(value,
                   "a count is a whole number in digits alone, or a map such as {min: 1, max: 10}");
}

static bool read_count(parser *p, const hats_value *value) {
    static const char *const keys[] = {"min", "max", NULL};
    hats_rule *rule = p->rule;
    const bool is_range = value->type == HATS_MAP;
    rule->most = UINT64_MAX;
    if ((is_range && !expect_keys(p, value, keys, "\"count\"")) ||
        !read_bound(p, is_range ? hats_get(value, "min") : value, &rule->least) ||
        !read_bound(p, is_range ? hats_get(value, "max") : value, &rule->most)) {
        return false;
    }
    if (rule->least > rule->most || (rule->least == 0 && rule->most == UINT64_MAX)) {
        return fail_at(value,
                       "\"count\" needs a \"min\" above 0, or a \"max\" that is not below \"min\"");
    }
    const hats_phrase_text expected =
        rule->least == rule->most ? hats_phrase("%" PRIu64, rule->most)
        : rule->most == UINT64_MAX
            ? hats_phrase("at least %" PRIu64, rule->least)
            : hats_phrase("%" PRIu64 " to %" PRIu64, rule->least, rule->most);
    return keep(p, expected.text, &rule->expected);
}

static bool read_duration(parser *p, const hats_value *value) {
    int64_t milliseconds = 0;
    if (!hats_duration_parse(hats_value_bytes(value), &milliseconds)) {
        return fail_at(value, "a duration is " HATS_DURATION_SPELLING);
    }
    p->rule->most = (uint64_t)milliseconds;
    return keep(p, hats_phrase("at most %s", value->as.text).text, &p->rule->expected);
}

static bool read_order(parser *p, const hats_value *value) {
    hats_rule *rule = p->rule;
    if (value->type != HATS_LIST || value->size != 2) {
        return fail_at(value,
                       "\"before\" needs two actions, the earlier first, as in [APPROVE, PAY]");
    }
    return read_actions(p, &value->as.items[0], "before", &rule->actions) &&
           read_actions(p, &value->as.items[1], "before", &rule->later) &&
           keep(p, hats_phrase("an earlier %s", any_of(&rule->actions).text).text, &rule->expected);
}

static bool read_demand(parser *p, const hats_value *value) {
    hats_rule *rule = p->rule;
    switch (rule->kind) {
    case HATS_RULE_BEFORE:
        return read_order(p, value);
    case HATS_RULE_COUNT:
        return read_count(p, value);
    case HATS_RULE_MAX_GAP:
    case HATS_RULE_MAX_AGE:
    case HATS_RULE_MAX_LAST_AGE:
        return read_duration(p, value);
    case HATS_RULE_REQUIRE:
        return read_conditions(p, value, "require", &rule->required);
    default:
        return read_actions(p, value, rule_keys[rule->kind], &rule->actions) &&
               keep(p,
                    hats_phrase("%s%s", rule->kind == HATS_RULE_FORBID ? "not " : "",
                                any_of(&rule->actions).text)
                        .text,
                    &rule->expected);
    }
}

static bool find_demand(parser *p, const hats_value *map) {
    const hats_value *found = NULL;
    for (uint32_t kind = 0; kind < HATS_RULE_KINDS; kind++) {
        const hats_value *value = hats_get(map, rule_keys[kind]);
        if (hats_is_present(value) && found != NULL) {
            return fail_at(
                value, "a rule makes one demand, and this has \"%s\" and \"%s\"; make it two rules",
                rule_keys[p->rule->kind], rule_keys[kind]);
        }
        if (hats_is_present(value)) {
            found = value;
            p->rule->kind = (hats_rule_kind)kind;
        }
    }
    if (found == NULL) {
        return fail_at(map,
                       "the rule demands nothing; give it one of allow, forbid, before, first, "
                       "last, count, max_gap, max_age, max_last_age and require");
    }
    return read_demand(p, found);
}

static bool read_names(parser *p, const hats_value *map) {
    const hats_value *code = hats_get(map, "code");
    const hats_value *message = hats_get(map, "message");
    if (!hats_is_present(code) || !hats_is_present(message)) {
        return fail_at(map, "the rule needs a \"%s\"", hats_is_present(code) ? "message" : "code");
    }
    if (!expect_text(p, code, "code") || !expect_text(p, message, "message")) {
        return false;
    }
    const bool has_prefix = hats_bytes_start_with(hats_value_bytes(code), HATS_RULE_PREFIX);
    const hats_phrase_text full =
        hats_phrase("%s%s", has_prefix ? "" : HATS_RULE_PREFIX, code->as.text);
    if (strlen(full.text) > 64 ||
        strspn(code->as.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != code->size) {
        return fail_at(code, "a code is 1 to 59 of A-Z, 0-9 and _, such as PAYMENT_TOO_LARGE");
    }
    for (size_t i = 0; i < p->set->count; i++) {
        if (strcmp(p->set->rules[i].code, full.text) == 0) {
            return fail_at(code, "an earlier rule has the code %s; each needs its own",
                           code->as.text);
        }
    }
    if (message->size > HATS_ERROR_SIZE / 2) {
        return fail_at(message, "a message may have at most %d bytes", HATS_ERROR_SIZE / 2);
    }
    /* A YAML block ends with a line break that nobody means. */
    const size_t size = message->size - (message->as.text[message->size - 1] == '\n');
    return keep(p, full.text, &p->rule->code) &&
           keep(p, hats_phrase("%.*s", (int)size, message->as.text).text, &p->rule->message);
}

static bool read_source(parser *p, const hats_value *map, const char *key,
                        hats_rule_source *source) {
    const hats_value *value = hats_get(map, key);
    return !hats_is_present(value) ||
           (expect_text(p, value, key) && keep(p, value->as.text, &source->member) &&
            find_slot(p, value, source->member, &source->slot));
}

static bool read_over(parser *p, const hats_value *over) {
    if (hats_is_text(over, "nodes")) {
        return !p->rule->is_over_entries ||
               fail_at(over,
                       "the rule names a member of log entries, so it must be over \"entries\"");
    }
    p->rule->is_over_entries = true;
    return hats_is_text(over, "entries") ||
           fail_at(over, "\"over\" must be \"nodes\" or \"entries\"");
}

static bool read_rule(parser *p, const hats_value *map) {
    const hats_value *only = hats_get(map, "for");
    const hats_value *when = hats_get(map, "when");
    const hats_value *over = hats_get(map, "over");
    return expect_keys(p, map, rule_keys, "a rule") && read_names(p, map) && find_demand(p, map) &&
           (!hats_is_present(only) || read_actions(p, only, "for", &p->rule->only)) &&
           (!hats_is_present(when) || read_conditions(p, when, "when", &p->rule->when)) &&
           read_source(p, map, "action_at", &p->rule->action) &&
           read_source(p, map, "time_at", &p->rule->time) &&
           (!hats_is_present(over) || read_over(p, over));
}

bool hats_rules_add(hats_rule_set *set, const hats_value *list, hats_error *error) {
    if (list->type != HATS_LIST || list->size == 0) {
        return hats_fail_at(
            error, list->line, 0,
            "\"rules\" must be a list of at least one rule, each starting with \"- \"");
    }
    for (size_t i = 0; i < list->size; i++) {
        if (set->count == HATS_MAX_RULES) {
            return hats_fail_at(error, list->as.items[i].line, 0, "there are more than %d rules",
                                HATS_MAX_RULES);
        }
        if (!read_rule(&(parser){set, &set->rules[set->count], error}, &list->as.items[i])) {
            return false;
        }
        set->count++;
    }
    return true;
}

/* A file's tree in the form that a pipeline's settings have. False if memory runs out. */
static bool to_value(const hats_yaml *node, hats_arena *arena, hats_value *value) {
    if (node->type == HATS_YAML_SCALAR) {
        *value = hats_on_line(hats_make_text(node->is_blank ? "" : node->text), node->line);
        return true;
    }
    hats_member *members = hats_arena_array(arena, node->count + 1, sizeof *members);
    hats_value *items = hats_arena_array(arena, node->count + 1, sizeof *items);
    if (members == NULL || items == NULL) {
        return false;
    }
    for (size_t i = 0; i < node->count; i++) {
        if (!to_value(&node->children[i], arena, &items[i])) {
            return false;
        }
        members[i] = (hats_member){node->children[i].key, items[i]};
    }
    *value = hats_on_line(node->type == HATS_YAML_MAP ? hats_make_map(members, node->count)
                                                      : hats_make_list(items, node->count),
                          node->line);
    return true;
}

bool hats_rules_add_file(hats_rule_set *set, hats_bytes text, hats_error *error) {
    static const char *const keys[] = {"rules", "version", NULL};
    const hats_yaml *root = hats_yaml_parse(text, &set->arena, error);
    if (root == NULL || !hats_yaml_expect_keys(root, keys, "a rules file", error)) {
        return false;
    }
    hats_value file;
    if (!to_value(root, &set->arena, &file)) {
        return hats_out_of_memory(error);
    }
    const hats_value *version = hats_get(&file, "version");
    if (hats_is_present(version) && !hats_is_text(version, "1")) {
        return hats_fail_at(error, version->line, 0,
                            "this release reads rules files of version 1 only");
    }
    return hats_rules_add(set, hats_get(&file, "rules"), error);
}
