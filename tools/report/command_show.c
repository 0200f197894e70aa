/* Prints a result in the format that was asked for. */
#include "command_show.h"

#include "cli/output.h"
#include "cli/progress.h"

#include "result/members.h"
#include "text.h"
#include "json/build.h"
#include "json/tree.h"

static bool print_text(const hats_arguments *arguments, const json_t *result, hats_error *error) {
    const char *operand = arguments->operand_count > 0 ? arguments->operands[0] : "-";
    hats_buffer text = {0};
    hats_report_text(&text, result, strcmp(operand, "-") != 0 ? operand : "standard input",
                     hats_wants_colour());
    const bool ok = hats_print_buffer(&text, error);
    hats_buffer_free(&text);
    return ok;
}

int32_t hats_show_result(const hats_arguments *arguments, const json_t *result) {
    hats_error error;
    const hats_result_view view = hats_result_view_of(result);
    const int64_t exit_code = view.exit_code;
    const bool is_error = hats_verdict_is_error(view.verdict);
    if (exit_code < HATS_EXIT_VERIFIED || exit_code > HATS_EXIT_FAULT) {
        (void)hats_out_of_memory(&error);
        return hats_complain(&error);
    }
    if (is_error) {
        hats_note("%s", hats_view_text(view.error));
    }
    const bool ok = hats_flag_is(arguments, "format", "json")
                        ? hats_print_json(result, &error)
                        : (is_error && !hats_flag_given(arguments, "output")) ||
                              print_text(arguments, result, &error);
    return ok ? (int32_t)exit_code : hats_complain(&error);
}

int32_t hats_show_error_result(const hats_arguments *arguments, const hats_error *error) {
    json_t *value = hats_error_value(error);
    const int32_t exit_code = hats_show_result(arguments, value);
    json_decref(value);
    return exit_code;
}

int32_t hats_session_verify(const hats_session *session, const char *path) {
    hats_progress progress = hats_progress_start("Verifying");
    hats_session watched = *session;
    watched.request.progress = hats_progress_update;
    watched.request.progress_context = &progress;
    hats_result *result = hats_session_run(&watched, path);
    hats_progress_clear(&progress);
    json_t *value = hats_result_value(result);
    const char *log = hats_result_found_log(result);
    /* The JSON result of one input holds no path. */
    if (log != NULL && !hats_flag_is(session->arguments, "format", "json")) {
        value = hats_with_member(value, HATS_RESULT_LOG, hats_json_tree_printf("%s", log));
    }
    hats_result_free(result);
    const int32_t exit_code = hats_show_result(session->arguments, value);
    json_decref(value);
    return exit_code;
}
