/* Verified lines for the page. A request is a JSON object. The answer is one
 * JSON object on standard output, and the return value is 0; or else it is {"error": TEXT}, and the
 * return value is the exit code.
 *
 * {"open": PATH, "at": MILLISECONDS, "options": [[NAME, VALUE], ...]}
 *     PATH and the options are those of `hats show`, without dashes. Nothing is verified yet.
 *     The answer is {"inputs": [PATH, ...]}: the trails beneath PATH, or else PATH itself.
 * {"verify": INDEX}
 *     Verifies one of those inputs. The answer is the result, as `hats verify` gives it in JSON.
 * {"select": {"since", "until", "source", "text", "any_case", "first_entry", "first_segment",
 *             "also_unverified"}}
 *     Starts again, with the lines that these choose; each is optional, and as in hats/lines.h.
 *     The answer is {}.
 * {"more": COUNT}
 *     The answer is {"lines": [LINE, ...], "ended": BOOLEAN, "left_out": SEGMENTS}. It has at most
 *     COUNT lines, and may have none: it returns after some megabytes, so ask until it has ended.
 *
 * A LINE has "text" and "source", which are bytes in hex; "entry"; "size", of the whole text, of
 * which at most 64 KiB are given; and "unfinished", "fragment" and "unverified". In a trail it also
 * has "machine", "segment" and "time", in milliseconds. */
#include <hats/lines.h>

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int32_t hats_web_lines(const char *request);

enum {
    LONGEST_TEXT = 64 * 1024,
    STEPS_AT_ONCE = 4,
};

static struct {
    json_t *opened_by; /* which has the texts of `arguments` */
    hats_argument *arguments;
    hats_lines *lines;
} session;

/* Always NULL. */
static json_t *refuse(hats_problem *problem, const char *why) {
    problem->exit_code = HATS_EXIT_ERROR;
    (void)snprintf(problem->message, sizeof problem->message, "a request for lines is wrong: %s",
                   why);
    return NULL;
}

static json_t *list_inputs(void) {
    json_t *inputs = json_array();
    const char *path = NULL;
    for (size_t i = 0; (path = hats_lines_input(session.lines, i)) != NULL; i++) {
        if (json_array_append_new(inputs, json_string_nocheck(path)) != 0) {
            json_decref(inputs);
            return NULL;
        }
    }
    return json_pack("{s:o}", "inputs", inputs);
}

static json_t *open_path(json_t *request, hats_problem *problem) {
    const char *path = NULL;
    json_int_t at = 0;
    json_t *options = NULL;
    if (json_unpack(request, "{s:s, s:I, s:o!}", "open", &path, "at", &at, "options", &options) !=
            0 ||
        !json_is_array(options)) {
        return refuse(problem, "it needs open, at and options");
    }
    hats_lines_close(session.lines);
    free(session.arguments);
    json_decref(session.opened_by);
    session.lines = NULL;
    session.opened_by = json_incref(request);
    session.arguments = calloc(json_array_size(options) + 1, sizeof *session.arguments);
    if (session.arguments == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(options); i++) {
        hats_argument *given = &session.arguments[i];
        if (json_unpack(json_array_get(options, i), "[s, s!]", &given->name, &given->value) != 0) {
            return refuse(problem, "an option is a name and a value");
        }
    }
    const hats_request run = {.size = sizeof run,
                              .logical_time = at,
                              .arguments = session.arguments,
                              .argument_count = json_array_size(options)};
    session.lines = hats_lines_open(path, &run, problem);
    return session.lines != NULL ? list_inputs() : NULL;
}

static json_t *verify(size_t index) {
    char *text = hats_result_json(hats_lines_verify(session.lines, index));
    json_t *result = text != NULL ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
    free(text);
    return result;
}

static json_t *select_lines(json_t *choice, hats_problem *problem) {
    hats_lines_query query = {.size = sizeof query};
    json_int_t entry = 0, segment = 0;
    int any_case = 0, also_unverified = 0;
    json_error_t error;
    if (json_unpack_ex(choice, &error, 0, "{s?s, s?s, s?s, s?s, s?b, s?I, s?I, s?b!}", "since",
                       &query.since, "until", &query.until, "source", &query.source, "text",
                       &query.text, "any_case", &any_case, "first_entry", &entry, "first_segment",
                       &segment, "also_unverified", &also_unverified) != 0) {
        return refuse(problem, error.text);
    }
    query.flags =
        (any_case ? HATS_QUERY_ANY_CASE : 0U) | (also_unverified ? HATS_QUERY_ALSO_UNVERIFIED : 0U);
    query.first_entry = entry > 0 ? (uint64_t)entry : 0;
    query.first_segment = segment > 0 ? (uint64_t)segment : 0;
    return hats_lines_select(session.lines, &query, problem) ? json_object() : NULL;
}

static json_t *in_hex(const uint8_t *bytes, size_t size) {
    static char hex[2 * LONGEST_TEXT];
    size = size < LONGEST_TEXT ? size : LONGEST_TEXT;
    for (size_t i = 0; i < 2 * size; i++) {
        hex[i] = "0123456789abcdef"[(bytes[i / 2] >> (i % 2 == 0 ? 4 : 0)) & 15];
    }
    return json_stringn_nocheck(hex, 2 * size);
}

static json_t *of_line(const hats_line *line) {
    json_t *value = json_pack(
        "{s:o, s:o, s:I, s:I, s:b, s:b, s:b}", "text", in_hex(line->text, line->text_size),
        "source", in_hex(line->source, line->source_size), "entry", (json_int_t)line->entry, "size",
        (json_int_t)line->text_size, "unfinished", (line->flags & HATS_LINE_UNFINISHED) != 0,
        "fragment", (line->flags & HATS_LINE_FRAGMENT) != 0, "unverified",
        (line->flags & HATS_LINE_UNVERIFIED) != 0);
    if (line->machine != NULL &&
        json_object_update_new(value, json_pack("{s:s, s:I, s:I}", "machine", line->machine,
                                                "segment", (json_int_t)line->segment, "time",
                                                (json_int_t)line->time)) != 0) {
        json_decref(value);
        return NULL;
    }
    return value;
}

static json_t *more_lines(size_t count, hats_problem *problem) {
    json_t *lines = json_array();
    hats_line line = {.size = sizeof line};
    uint32_t step = HATS_LINES_BUSY;
    for (uint32_t steps = 0;
         step != HATS_LINES_END && steps < STEPS_AT_ONCE && json_array_size(lines) < count;) {
        step = hats_lines_next(session.lines, &line, problem);
        steps += step == HATS_LINES_BUSY;
        if (step == HATS_LINES_FAILED ||
            (step == HATS_LINES_GOT && json_array_append_new(lines, of_line(&line)) != 0)) {
            json_decref(lines);
            return NULL;
        }
    }
    return json_pack("{s:o, s:b, s:I}", "lines", lines, "ended", step == HATS_LINES_END, "left_out",
                     (json_int_t)hats_lines_left_out(session.lines));
}

/* NULL on failure, which is for lack of memory unless it changes `problem`. */
static json_t *answer(json_t *request, hats_problem *problem) {
    json_int_t number = 0;
    json_t *choice = NULL;
    if (json_object_get(request, "open") != NULL) {
        return open_path(request, problem);
    }
    if (session.lines == NULL) {
        return refuse(problem, "nothing is open");
    }
    if (json_unpack(request, "{s:I!}", "verify", &number) == 0 && (uint64_t)number <= INT32_MAX) {
        return verify((size_t)number);
    }
    if (json_unpack(request, "{s:I!}", "more", &number) == 0 && (uint64_t)number <= INT32_MAX) {
        return more_lines((size_t)number, problem);
    }
    return json_unpack(request, "{s:o!}", "select", &choice) == 0
               ? select_lines(choice, problem)
               : refuse(problem, "it is none of open, verify, select and more");
}

int32_t hats_web_lines(const char *request) {
    hats_problem problem = {HATS_EXIT_FAULT, "out of memory"};
    json_t *asked = json_loads(request, 0, NULL);
    json_t *answered = answer(asked, &problem);
    int32_t exit_code = answered != NULL ? 0 : problem.exit_code;
    if (answered == NULL) {
        answered = json_pack("{s:s}", "error", problem.message);
    }
    if (json_dumpf(answered, stdout, JSON_COMPACT) != 0 || puts("") < 0 || fflush(stdout) != 0) {
        exit_code = HATS_EXIT_FAULT;
    }
    json_decref(answered);
    json_decref(asked);
    return exit_code;
}
