/* hats rules test: gives the engine a plain log, and prints what it selects and finds. */
#include "cli/output.h"
#include "engine.h"

#include "base/file.h"
#include "log/reader.h"
#include "result/members.h"
#include "yaml/document.h"
#include "json/build.h"
#include "json/tree.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The first few of each for one rule, as JSON arrays. They are NULL if memory ran out. */
typedef struct {
    json_t *selected;
    json_t *failures;
    json_t *undecided;
    json_t *warnings;
} listing;

typedef struct {
    hats_rule_set set;
    hats_engine *engine;
    listing listings[HATS_MAX_RULES];
    uint64_t most_shown;
    const char *log_name;
    uint64_t entries;
    hats_buffer long_entry; /* empty if it is too large */
} rehearsal;

static void note_selected(void *context, size_t rule, const hats_rule_place *place) {
    rehearsal *r = context;
    json_t **list = &r->listings[rule].selected;
    if (json_array_size(*list) < r->most_shown) {
        *list = hats_with_item(
            *list, json_pack("{sI so}", HATS_RESULT_LINE, (json_int_t)place->log.line, "item",
                             hats_json_tree_string_or_null(
                                 hats_rule_show_item(r->set.rules[rule], place).text)));
    }
}

static hats_rc note_finding(void *context, size_t rule, hats_finding finding,
                            const hats_rule_place *place) {
    rehearsal *r = context;
    listing *lists = &r->listings[rule];
    json_t **const by_severity[] = {&lists->failures, &lists->undecided, &lists->warnings};
    static const char *const severities[] = {HATS_SEVERITY_FAILURE, HATS_SEVERITY_UNDECIDED,
                                             HATS_SEVERITY_WARNING};
    json_t **list = by_severity[finding.severity - HATS_FAILURE];
    if (json_array_size(*list) >= r->most_shown) {
        return HATS_OK;
    }
    json_t *object =
        json_pack("{ss ss so so so so}", HATS_RESULT_ERROR_CODE, finding.code, HATS_RESULT_SEVERITY,
                  severities[finding.severity - HATS_FAILURE], HATS_RESULT_FIELD,
                  hats_json_tree_string_or_null(finding.field), HATS_RESULT_EXPECTED,
                  hats_json_tree_string_or_null(finding.expected), HATS_RESULT_ACTUAL,
                  hats_json_tree_string_or_null(finding.actual), HATS_RESULT_MESSAGE,
                  hats_json_tree_string_or_null(finding.message));
    if (place != NULL) {
        object = hats_with_member(object, HATS_RESULT_LOG,
                                  json_pack("{so sI}", HATS_RESULT_FILE,
                                            hats_json_tree_string_or_null(r->log_name),
                                            HATS_RESULT_LINE, (json_int_t)place->log.line));
    }
    *list = hats_with_item(*list, object);
    return *list != NULL ? HATS_OK : HATS_FAULT;
}

static hats_rc out_of_memory(void *context) {
    (void)context;
    return HATS_FAULT;
}

static bool read_rules(rehearsal *r, const char *path, hats_error *error) {
    hats_buffer text = {0};
    bool ok = hats_file_read(path, HATS_YAML_MAX_SIZE, &text, error);
    if (ok && !hats_rules_add_file(&r->set, hats_buffer_bytes(&text), error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_free(&text);
    for (size_t i = 0; i < r->set.count; i++) {
        r->listings[i] = (listing){json_array(), json_array(), json_array(), json_array()};
    }
    return ok;
}

static bool keep_piece(void *context, const hats_log_entry *entry, hats_bytes piece,
                       hats_error *error) {
    rehearsal *r = context;
    const bool fits = entry->size + piece.size <= HATS_RULE_MAX_ENTRY;
    if (entry->size == 0 || !fits) {
        hats_buffer_truncate(&r->long_entry, 0);
    }
    hats_buffer_append(&r->long_entry, piece.data, fits ? piece.size : 0);
    return !r->long_entry.failed || hats_out_of_memory(error);
}

static bool judge_entries(rehearsal *r, hats_log_reader *reader, hats_error *error) {
    hats_log_chunk chunk;
    while (hats_log_read(reader, SIZE_MAX, &chunk, error)) {
        for (size_t i = 0; i < chunk.count; i++) {
            const hats_log_entry *entry = &chunk.entries[i];
            const hats_rule_input input = {.place.log.line = entry->line,
                                           .bytes = entry->data != NULL
                                                        ? hats_log_entry_bytes(entry)
                                                        : hats_buffer_bytes(&r->long_entry)};
            if (hats_engine_take_entry(r->engine, &input) != HATS_OK) {
                return hats_out_of_memory(error);
            }
        }
        r->entries += chunk.count;
        if (chunk.count == 0) {
            return hats_engine_finish(r->engine, &(hats_rule_shortfall){0}) == HATS_OK ||
                   hats_out_of_memory(error);
        }
    }
    return false;
}

static bool judge_log(rehearsal *r, const char *path, hats_error *error) {
    hats_cpu cpu = HATS_CPU_PORTABLE;
    if (!hats_cpu_from_environment(&cpu, error)) {
        return false;
    }
    const bool is_input = strcmp(path, "-") == 0;
    r->log_name = is_input ? "standard input" : path;
    hats_log_file file = {is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC), r->log_name};
    if (file.fd < 0) {
        return hats_cannot(error, path, "open");
    }
    hats_log_reader *reader = hats_log_open(&(hats_log_options){.source = hats_log_source(&file),
                                                                .name = r->log_name,
                                                                .cpu = cpu,
                                                                .long_entry = keep_piece,
                                                                .context = r},
                                            error);
    const bool ok = reader != NULL && judge_entries(r, reader, error);
    hats_log_close(reader);
    if (!is_input) {
        close(file.fd);
    }
    return ok;
}

/* Here `source` has no effect, so a pattern that would miss this log could go unnoticed. */
static bool warn_of_sources(rehearsal *r, const char *path, hats_error *error) {
    char *whole = strcmp(path, "-") != 0 ? realpath(path, NULL) : NULL; /* a pipe has none */
    bool ok = true;
    for (size_t i = 0; ok && whole != NULL && i < r->set.count; i++) {
        const hats_rule *rule = r->set.rules[i];
        if (hats_rule_wants_source(rule, hats_bytes_of(whole))) {
            continue;
        }
        const hats_phrase_text message = hats_phrase(
            "In a trail, %s would skip this log: its source does not match %s.", rule->code, whole);
        const hats_finding finding = {.severity = HATS_WARNING,
                                      .code = "RULES_OTHER_SOURCE",
                                      .field = rule->code,
                                      .message = message.text};
        ok = note_finding(r, i, finding, NULL) == HATS_OK;
    }
    free(whole);
    return ok || hats_out_of_memory(error);
}

static int32_t exit_code_of(const rehearsal *r) {
    int32_t code = HATS_EXIT_VERIFIED;
    for (size_t i = 0; i < r->set.count; i++) {
        const hats_rule_tally *tally = hats_engine_tally(r->engine, i);
        if (tally->failed > 0) {
            return HATS_EXIT_REJECTED;
        }
        code = tally->undecided > 0 ? HATS_EXIT_PARTIAL : code;
    }
    return code;
}

static const char *result_of(int32_t exit_code) {
    return hats_rule_result(&(hats_rule_tally){.failed = exit_code == HATS_EXIT_REJECTED,
                                               .undecided = exit_code == HATS_EXIT_PARTIAL});
}

static bool print_json(const rehearsal *r, hats_error *error) {
    json_t *rules = json_array();
    json_t *failures = json_array();
    json_t *warnings = json_array();
    bool ok = true;
    for (size_t i = 0; i < r->set.count; i++) {
        const hats_rule_tally *tally = hats_engine_tally(r->engine, i);
        const listing *lists = &r->listings[i];
        rules = hats_with_item(
            rules,
            json_pack("{ss ss so sI sI sI sI sI sI sO}", HATS_RESULT_CODE, r->set.rules[i]->code,
                      HATS_RESULT_RESULT, hats_rule_result(tally), HATS_RESULT_MESSAGE,
                      hats_json_tree_string_or_null(r->set.rules[i]->message), "items",
                      (json_int_t)tally->items, "entries_without_items",
                      (json_int_t)tally->entries_without_items, HATS_RESULT_SELECTED,
                      (json_int_t)tally->selected, HATS_RESULT_EXAMINED,
                      (json_int_t)tally->examined, HATS_RULE_FAILED, (json_int_t)tally->failed,
                      HATS_RULE_UNDECIDED, (json_int_t)tally->undecided, "first_selected",
                      lists->selected));
        ok = ok && json_array_extend(failures, lists->failures) == 0 &&
             json_array_extend(failures, lists->undecided) == 0 &&
             json_array_extend(warnings, lists->warnings) == 0;
    }
    const int32_t exit_code = exit_code_of(r);
    json_t *all = json_pack("{ss si so sI so so so}", HATS_RESULT_RESULT, result_of(exit_code),
                            HATS_RESULT_EXIT_CODE, exit_code, HATS_RESULT_LOG,
                            hats_json_tree_string_or_null(r->log_name), "entries",
                            (json_int_t)r->entries, HATS_FACT_RULES, rules, HATS_RESULT_FAILURES,
                            failures, HATS_RESULT_WARNINGS, warnings);
    ok = hats_print_json(ok ? all : NULL, error);
    json_decref(all);
    return ok;
}

static const char *text_at(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static void print_rest(const json_t *list, uint64_t total) {
    if (total > json_array_size(list)) {
        hats_print_line("             and %" PRIu64 " more", total - json_array_size(list));
    }
}

static void print_findings(const rehearsal *r, const json_t *list, const char *label) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *finding = json_array_get(list, i);
        const json_int_t line = json_integer_value(
            json_object_get(json_object_get(finding, HATS_RESULT_LOG), HATS_RESULT_LINE));
        const char *code = text_at(finding, HATS_RESULT_ERROR_CODE);
        const char *field = text_at(finding, HATS_RESULT_FIELD);
        const bool is_own = hats_bytes_start_with(hats_bytes_of(code), HATS_RULE_PREFIX);
        hats_print_line("  %-10s %s%s: %s%s%s", label, r->log_name,
                        line > 0 ? hats_phrase(":%" JSON_INTEGER_FORMAT, line).text : "",
                        is_own ? "" : code, is_own ? "" : ": ",
                        text_at(finding, HATS_RESULT_MESSAGE));
        if (is_own && text_at(finding, HATS_RESULT_EXPECTED) != NULL) {
            hats_print_line("             %s%sexpected %s, found %s", field != NULL ? field : "",
                            field != NULL ? ": " : "", text_at(finding, HATS_RESULT_EXPECTED),
                            text_at(finding, HATS_RESULT_ACTUAL));
        }
    }
}

static void print_rule(const rehearsal *r, size_t index) {
    const hats_rule *rule = r->set.rules[index];
    const hats_rule_tally *tally = hats_engine_tally(r->engine, index);
    const listing *lists = &r->listings[index];
    const char *many = rule->each.path != NULL ? "items" : "entries";
    const char *one = rule->each.path != NULL ? "item" : "entry";
    hats_print_line("%s %s: selected %" PRIu64 " of %" PRIu64 " %s", rule->code,
                    hats_rule_result(tally), tally->selected, tally->items,
                    tally->items == 1 ? one : many);
    if (tally->entries_without_items > 0) {
        hats_print_line("  %-10s in %" PRIu64 " of %" PRIu64 " %s", "no items",
                        tally->entries_without_items, r->entries,
                        r->entries == 1 ? "entry" : "entries");
    }
    for (size_t i = 0; i < json_array_size(lists->selected); i++) {
        const json_t *place = json_array_get(lists->selected, i);
        const char *item = text_at(place, "item");
        hats_print_line("  %-10s line %" JSON_INTEGER_FORMAT "%s%s", i == 0 ? "selected" : "",
                        json_integer_value(json_object_get(place, HATS_RESULT_LINE)),
                        item[0] != '\0' ? ", " : "", item);
    }
    print_rest(lists->selected, tally->selected);
    print_findings(r, lists->failures, HATS_RULE_FAILED);
    print_rest(lists->failures, tally->failed);
    print_findings(r, lists->undecided, HATS_RULE_UNDECIDED);
    print_rest(lists->undecided, tally->undecided);
    print_findings(r, lists->warnings, HATS_SEVERITY_WARNING);
    hats_print_line("%s", "");
}

static void print_text(const rehearsal *r) {
    size_t failed = 0;
    size_t undecided = 0;
    for (size_t i = 0; i < r->set.count; i++) {
        const hats_rule_tally *tally = hats_engine_tally(r->engine, i);
        failed += tally->failed > 0;
        undecided += tally->failed == 0 && tally->undecided > 0;
        print_rule(r, i);
    }
    hats_print_line("%zu passed, %zu failed and %zu undecided, on %" PRIu64
                    " %s. The log itself was not verified.",
                    r->set.count - failed - undecided, failed, undecided, r->entries,
                    r->entries == 1 ? "entry" : "entries");
}

static bool rehearse(rehearsal *r, const hats_arguments *arguments, hats_error *error) {
    const bool is_json = hats_flag_is(arguments, "format", "json");
    hats_engine_options options = {.report = note_finding,
                                   .out_of_memory = out_of_memory,
                                   .note_selected = note_selected,
                                   .context = r,
                                   .are_all_entries = true};
    r->most_shown = is_json ? 1000 : 10;
    if (!hats_flag_number(arguments, "show", 1, UINT32_MAX, &r->most_shown, error) ||
        !hats_flag_time(arguments, "at", &options.now, error) ||
        !read_rules(r, arguments->operands[0], error)) {
        return false;
    }
    r->engine = hats_engine_new(&r->set, &options);
    if (r->engine == NULL) {
        return hats_out_of_memory(error);
    }
    if (!warn_of_sources(r, arguments->operands[1], error) ||
        !judge_log(r, arguments->operands[1], error)) {
        return false;
    }
    if (!is_json) {
        print_text(r);
    }
    return !is_json || print_json(r, error);
}

HATS_MODULE_EXPORT hats_command_main hats_rules_test_main;

int32_t hats_rules_test_main(const hats_arguments *arguments) {
    hats_error error;
    rehearsal r = {0};
    const int32_t exit_code =
        rehearse(&r, arguments, &error) ? exit_code_of(&r) : hats_complain(&error);
    for (size_t i = 0; i < r.set.count; i++) {
        json_decref(r.listings[i].selected);
        json_decref(r.listings[i].failures);
        json_decref(r.listings[i].undecided);
        json_decref(r.listings[i].warnings);
    }
    hats_buffer_free(&r.long_entry);
    hats_engine_free(r.engine);
    hats_rules_free(&r.set);
    return exit_code;
}
