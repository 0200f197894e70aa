#include "case.h"

#include "base/file.h"
#include "result/members.h"
#include "result/view.h"
#include "json/access.h"

#include <inttypes.h>

enum {
    LARGEST_FILE = 1024 * 1024
};

static bool is_list_of_strings(const json_t *list) {
    bool ok = json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        ok = ok && json_is_string(json_array_get(list, i));
    }
    return ok;
}

static bool check_cases(const json_t *cases, const char *path, hats_error *error) {
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i);
        const json_t *codes = json_object_get(one, "codes");
        const json_t *walkthrough = json_object_get(one, "walkthrough");
        if (hats_member_is(one, "id", "") || hats_member_is(one, "status", "") ||
            hats_member_number(one, "exit") < 0 ||
            !is_list_of_strings(json_object_get(one, "args")) ||
            (codes != NULL && !is_list_of_strings(codes)) ||
            (walkthrough != NULL && !is_list_of_strings(walkthrough))) {
            return hats_fail(error,
                             "%s: case %zu needs an id, a status, an exit code and args, and its "
                             "lists must be of strings",
                             path, i + 1);
        }
    }
    return json_array_size(cases) > 0 ||
           hats_fail(error, "%s: it has no \"cases\", so nothing would be tested", path);
}

json_t *hats_cases_load(const char *path, hats_error *error) {
    hats_buffer text = {0};
    json_t *document = NULL;
    if (hats_file_read(path, LARGEST_FILE, &text, error)) {
        const size_t mark = hats_bytes_start_with(hats_buffer_bytes(&text), "\xef\xbb\xbf") ? 3 : 0;
        json_error_t wrong;
        document = json_loadb(hats_buffer_text(&text) + mark, text.size - mark,
                              JSON_REJECT_DUPLICATES, &wrong);
        if (document == NULL) {
            (void)hats_fail(error, "%s:%d:%d: not JSON in UTF-8: %s", path, wrong.line,
                            wrong.column, wrong.text);
        }
    }
    json_t *cases = json_object_get(document, "cases");
    cases = document != NULL && check_cases(cases, path, error) ? json_incref(cases) : NULL;
    json_decref(document);
    hats_buffer_free(&text);
    return cases;
}

static bool has_code(const json_t *findings, const char *code) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        found = found || hats_bytes_is(hats_finding_at(findings, i).code, code);
    }
    return found;
}

bool hats_case_holds(const json_t *expected, const hats_verifier_answer *answer, hats_error *why) {
    /* A case gives these under the names that a result has for them. */
    static const char *const compared[] = {HATS_RESULT_STATUS, HATS_RESULT_FRAME_RESULT,
                                           HATS_RESULT_FRAME_HASH, HATS_RESULT_CONTENT_HASH};
    const json_t *result = answer->output;
    const hats_result_view view = hats_result_view_of(result);
    if (answer->exit_code != hats_member_number(expected, "exit")) {
        return hats_fail(why, "exit code %d, expected %" PRId64, answer->exit_code,
                         hats_member_number(expected, "exit"));
    }
    if (!json_is_object(result)) {
        return hats_fail(why, "it printed no JSON object");
    }
    for (size_t i = 0; i < HATS_COUNT(compared); i++) {
        const char *wanted = hats_member_text(expected, compared[i]);
        if (wanted[0] != '\0' && !hats_member_is(result, compared[i], wanted)) {
            return hats_fail(why, "%s is \"%s\", expected %s", compared[i],
                             hats_member_text(result, compared[i]), wanted);
        }
    }
    const json_t *codes = json_object_get(expected, "codes");
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const char *code = json_string_value(json_array_get(codes, i));
        if (!has_code(view.failures, code) && !has_code(view.warnings, code)) {
            return hats_fail(why, "it did not report %s", code);
        }
    }
    return true;
}
