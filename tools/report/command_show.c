/* Prints a result in the format that was asked for. */
#include "cli/session.h"

#include "cli/output.h"

#include "text.h"
#include "json/access.h"
#include "json/tree.h"

#include <stdlib.h>

json_t *hats_result_value(const hats_result *result) {
    char *text = hats_result_json(result);
    json_t *value = text != NULL ? hats_json_tree_of_text(hats_bytes_of(text)) : NULL;
    free(text);
    return value;
}

hats_result *hats_result_of_error(const hats_error *error) {
    const hats_problem problem = hats_problem_of_error(error);
    return hats_result_of_problem(&problem);
}

json_t *hats_error_value(const hats_error *error) {
    hats_result *result = hats_result_of_error(error);
    json_t *value = hats_result_value(result);
    hats_result_free(result);
    return value;
}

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
    const int64_t exit_code = hats_member_number(result, "exit_code");
    const bool is_error = hats_member_is(result, "status", "ERROR");
    if (exit_code < HATS_EXIT_VERIFIED || exit_code > HATS_EXIT_FAULT) {
        (void)hats_out_of_memory(&error);
        return hats_complain(&error);
    }
    if (is_error) {
        hats_note("%s", hats_member_text(result, "error"));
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

int32_t hats_show_error(const hats_arguments *arguments, const hats_error *error) {
    return arguments->command->show_error != NULL ? arguments->command->show_error(arguments, error)
                                                  : hats_complain(error);
}
