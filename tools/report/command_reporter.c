#include "command_reporter.h"

#include "cli/output.h"
#include "command_show.h"

#include "result/members.h"
#include "json/access.h"
#include "json/build.h"
#include "json/dump.h"
#include "json/tree.h"

#include <stdio.h>
#include <stdlib.h>

bool hats_reporter_open(hats_reporter *reporter, const hats_arguments *arguments,
                        hats_error *error) {
    const hats_format *format = hats_format_of(arguments);
    *reporter =
        (hats_reporter){.format = format, .write = format->write, .tally = hats_tally_start()};
    if (format->module != NULL) {
        reporter->write =
            (hats_report_writer *)hats_module_function(format->module, format->symbol, error);
    }
    return format->module == NULL || reporter->write != NULL;
}

void hats_reporter_close(hats_reporter *reporter) {
    hats_store_free(&reporter->store);
    hats_copies_free(&reporter->copies);
    json_decref(reporter->shared_notes);
}

/* Takes over `value`. */
static void append_member(hats_buffer *line, const char *start, json_t *value) {
    hats_buffer_append_text(line, start);
    hats_json_append(line, value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    hats_buffer_append_byte(line, ',');
    json_decref(value);
}

void hats_prepared_start(hats_prepared *item, const char *input, const char *log,
                         const char *result) {
    append_member(&item->line, "{\"" HATS_RESULT_INPUT "\":", json_string(input));
    if (log != NULL) {
        append_member(&item->line, "\"" HATS_RESULT_LOG "\":", hats_json_tree_printf("%s", log));
    }
    hats_buffer_append_text(&item->line, result != NULL ? result + 1 : "");
    hats_buffer_append_byte(&item->line, '\n');
    item->line.failed |= result == NULL;
}

/* Only what is needed is parsed, since that shows beside the time of a small bundle. */
void hats_reporter_prepare(const hats_reporter *reporter, hats_prepared *item, bool is_first) {
    static const char *const counted[] = {HATS_RESULT_INPUT,         HATS_RESULT_STATUS,
                                          HATS_RESULT_EXIT_CODE,     HATS_RESULT_NODES_TOTAL,
                                          HATS_RESULT_PROOF_PROFILE, HATS_RESULT_BUNDLE_ID,
                                          HATS_RESULT_CONTENT_HASH,  HATS_RESULT_FAILURES,
                                          HATS_RESULT_NOT_CHECKED,   NULL};
    if (item->result != NULL) {
        hats_result_line(&item->line, item->result);
    } else if (!item->line.failed) {
        item->result = hats_json_tree_of_members(
            hats_buffer_bytes(&item->line),
            reporter == NULL || reporter->format->row != NULL ? NULL : counted);
    }
    hats_sha256(hats_buffer_text(&item->line), item->line.size, item->line_hash);
    if (reporter != NULL && reporter->format->row != NULL && item->result != NULL) {
        reporter->format->row(&item->row, item->result, is_first);
    }
}

void hats_prepared_free(hats_prepared *item) {
    json_decref(item->result);
    hats_buffer_free(&item->line);
    hats_buffer_free(&item->row);
    *item = (hats_prepared){0};
}

static bool has_item(const json_t *array, const json_t *item) {
    bool found = false;
    for (size_t i = 0; !found && i < json_array_size(array); i++) {
        found = json_equal(json_array_get(array, i), item);
    }
    return found;
}

static bool narrow_shared_notes(hats_reporter *reporter, const hats_result_view *result) {
    enum {
        MOST_SHARED = 32
    };
    const json_t *notes = result->not_checked;
    if (hats_verdict_is_error(result->verdict)) {
        return true;
    }
    if (json_array_size(notes) > reporter->most_notes) {
        reporter->most_notes = json_array_size(notes);
    }
    if (reporter->shared_notes == NULL) {
        reporter->shared_notes = json_array();
        bool ok = reporter->shared_notes != NULL;
        for (size_t i = 0; ok && i < json_array_size(notes) && i < MOST_SHARED; i++) {
            ok = json_array_append(reporter->shared_notes, json_array_get(notes, i)) == 0;
        }
        return ok;
    }
    for (size_t i = json_array_size(reporter->shared_notes); i-- > 0;) {
        if (!has_item(notes, json_array_get(reporter->shared_notes, i))) {
            json_array_remove(reporter->shared_notes, i);
        }
    }
    return true;
}

/* Work is not worth going on with once its results cannot be written. */
static bool print_piece(const hats_buffer *text, hats_error *error) {
    return hats_print_buffer(text, error) &&
           (!ferror(stdout) || hats_fail(error, "stopped, because the results cannot be written"));
}

static bool count_and_print(hats_reporter *reporter, const hats_prepared *item, hats_error *error) {
    const hats_result_view result = hats_result_view_of(item->result);
    if (item->line.failed || item->result == NULL || !narrow_shared_notes(reporter, &result)) {
        return hats_out_of_memory(error);
    }
    if (!result.is_sound) {
        return hats_fault(error, "a result's status, exit code and failures do not agree");
    }
    hats_copies_note(&reporter->copies, &result);
    hats_tally_add(&reporter->tally, &result, item->line_hash);
    return reporter->write != NULL ||
           print_piece(reporter->format->row != NULL ? &item->row : &item->line, error);
}

bool hats_reporter_add(hats_reporter *reporter, const hats_prepared *item, hats_error *error) {
    return count_and_print(reporter, item, error) &&
           (reporter->write == NULL ||
            hats_store_add(&reporter->store,
                           hats_view_text(hats_result_view_of(item->result).input), 0,
                           hats_buffer_bytes(&item->line), error));
}

static bool print_and_empty(hats_buffer *text, hats_error *error) {
    const bool ok = print_piece(text, error);
    hats_buffer_truncate(text, 0);
    return ok;
}

/* So that a short list does not read as the whole of it. */
static bool own_up_to_more_notes(hats_reporter *reporter, hats_error *error) {
    return reporter->most_notes <= json_array_size(reporter->shared_notes) ||
           json_array_append_new(reporter->shared_notes,
                                 json_string("More, for some inputs only; verify one alone to see, "
                                             "or use --format json.")) == 0 ||
           hats_out_of_memory(error);
}

static int32_t finish(hats_reporter *reporter, hats_store *results, const json_t *run) {
    json_t *warnings = hats_copies_warn(&reporter->copies, hats_summary_view_of(run).warnings);
    json_t *whole_run = json_object();
    const bool is_copied =
        json_object_update(whole_run, (json_t *)run) == 0; /* json_copy may drop members */
    whole_run = hats_with_member(whole_run, HATS_RESULT_WARNINGS, warnings);
    json_t *summary = is_copied ? hats_tally_summary(&reporter->tally, whole_run) : NULL;
    json_decref(whole_run);
    hats_buffer text = {0};
    hats_error error;
    bool ok = summary != NULL ? own_up_to_more_notes(reporter, &error) : hats_out_of_memory(&error);
    if (ok && reporter->write != NULL) {
        ok = reporter->write(&(hats_results){summary, hats_store_walk, results}, print_and_empty,
                             &error);
    } else if (ok) {
        reporter->format->end(&text, summary, reporter->shared_notes);
        ok = hats_print_buffer(&text, &error);
    }
    hats_buffer_free(&text);
    json_decref(summary);
    return ok ? reporter->tally.exit_code : hats_complain(&error);
}

int32_t hats_reporter_finish(hats_reporter *reporter, const json_t *run) {
    return finish(reporter, &reporter->store, run);
}

static bool take_stored(void *context, json_t *result, hats_error *error) {
    hats_reporter *reporter = context;
    hats_prepared item = {.result = json_incref(result)};
    hats_reporter_prepare(reporter, &item, reporter->tally.inputs == 0);
    const bool ok = count_and_print(reporter, &item, error);
    hats_prepared_free(&item);
    return ok;
}

int32_t hats_report_stored(const hats_arguments *arguments, hats_store *results,
                           const json_t *run) {
    hats_reporter reporter;
    hats_error error;
    const int32_t exit_code = hats_reporter_open(&reporter, arguments, &error) &&
                                      hats_store_walk(results, take_stored, &reporter, &error)
                                  ? finish(&reporter, results, run)
                                  : hats_complain(&error);
    hats_reporter_close(&reporter);
    return exit_code;
}

static bool store_problem(hats_store *results, const json_t *problem, int32_t exit_code,
                          hats_error *error) {
    const char *input = hats_member_text(problem, HATS_RESULT_INPUT);
    hats_prepared item = {0};
    hats_error cause;
    hats_error_set(&cause, exit_code == HATS_EXIT_FAULT, 0, 0, "%s",
                   hats_member_text(problem, HATS_RESULT_ERROR));
    hats_result *result = hats_result_of_error(&cause);
    char *text = hats_result_json(result);
    hats_prepared_start(&item, input, NULL, text);
    const bool ok = item.line.failed
                        ? hats_out_of_memory(error)
                        : hats_store_add(results, input, 0, hats_buffer_bytes(&item.line), error);
    hats_prepared_free(&item);
    free(text);
    hats_result_free(result);
    return ok;
}

int32_t hats_report_problems(const hats_arguments *arguments, const json_t *problems,
                             int32_t exit_code, bool is_always_printed) {
    hats_store results = {0};
    hats_error error;
    json_t *run = json_pack("{ss}", HATS_RESULT_VERIFIER_VERSION, hats_version());
    bool ok = problems != NULL || hats_out_of_memory(&error);
    for (size_t i = 0; ok && i < json_array_size(problems); i++) {
        hats_note("%s", hats_member_text(json_array_get(problems, i), HATS_RESULT_ERROR));
        ok = store_problem(&results, json_array_get(problems, i), exit_code, &error);
    }
    hats_store_sort(&results);
    if (!ok) {
        exit_code = hats_complain(&error);
    } else if (is_always_printed || strcmp(hats_format_of(arguments)->name, "text") != 0 ||
               hats_flag_given(arguments, "output")) {
        exit_code = hats_report_stored(arguments, &results, run);
    }
    json_decref(run);
    hats_store_free(&results);
    return exit_code;
}

int32_t hats_report_error(const hats_arguments *arguments, const hats_error *error) {
    if (hats_flag_is(arguments, "format", "json")) {
        return hats_show_error_result(arguments, error);
    }
    json_t *problems = json_pack("[{ss so}]", HATS_RESULT_INPUT, HATS_COMMAND_INPUT,
                                 HATS_RESULT_ERROR, hats_json_tree_printf("%s", error->message));
    const int32_t exit_code = hats_report_problems(
        arguments, problems, error->is_fault ? HATS_EXIT_FAULT : HATS_EXIT_ERROR, false);
    json_decref(problems);
    return exit_code;
}
