/* Prints a result in the format that was asked for. */
#include "session.h"

#include "output.h"

#include "report/access.h"
#include "report/text.h"

#include <stdlib.h>

/* When memory runs out, jansson's parser can drop a character and carry on. So what it made must
 * print as the text that it was given. */
json_t *hats_result_value(const hats_result *result) {
    char *text = hats_result_json(result);
    json_t *value = text != NULL ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
    char *again = json_dumps(value, JSON_COMPACT);
    if (text == NULL || again == NULL || strcmp(again, text) != 0) {
        json_decref(value);
        value = NULL;
    }
    free(again);
    free(text);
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
                        : is_error || print_text(arguments, result, &error);
    return ok ? (int32_t)exit_code : hats_complain(&error);
}

int32_t hats_show_error(const hats_arguments *arguments, const hats_error *error) {
    if (!arguments->command->reports_result) {
        return hats_complain(error);
    }
    const hats_problem problem = hats_problem_of_error(error);
    hats_result *result = hats_result_of_problem(&problem);
    json_t *value = hats_result_value(result);
    const int32_t exit_code = hats_show_result(arguments, value);
    json_decref(value);
    hats_result_free(result);
    return exit_code;
}
