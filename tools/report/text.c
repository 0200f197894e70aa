#include "text.h"

#include "base/escape.h"
#include "cause.h"
#include "verdict.h"
#include "json/access.h"

#include <inttypes.h>

enum {
    MOST_LISTED = 5,
    MOST_WARNINGS = 3
};

static const char bold[] = "1", faint[] = "2";
static const char *const colours[] = {
    [HATS_TONE_OPEN] = "1;33", [HATS_TONE_GOOD] = "1;32", [HATS_TONE_BAD] = "1;31"};

typedef struct {
    hats_buffer *out;
    bool in_colour;
    const char *line_suffix;
} page;

static void put(const page *p, const char *text) {
    hats_escape_terminal(p->out, hats_bytes_of(text));
}

static void put_in(const page *p, const char *colour, const char *text) {
    if (p->in_colour) {
        hats_buffer_printf(p->out, "\033[%sm", colour);
    }
    put(p, text);
    hats_buffer_append_text(p->out, p->in_colour ? "\033[0m" : "");
}

static void end_line(const page *p) {
    hats_buffer_append_byte(p->out, '\n');
}

static void put_heading(const page *p, const char *heading) {
    end_line(p);
    put_in(p, bold, heading);
    end_line(p);
}

/* Nothing if the value is empty. */
static void put_row(const page *p, const char *label, const char *value) {
    if (value[0] != '\0') {
        hats_buffer_printf(p->out, "  %-14s", label);
        put(p, value);
        end_line(p);
    }
}

static bool is_error(hats_verdict verdict) {
    return verdict == HATS_VERDICT_ERROR || verdict == HATS_VERDICT_FAULT;
}

static void put_title(const page *p, hats_verdict verdict, const char *input) {
    const hats_verdict_words *words = &hats_verdicts[verdict];
    put_in(p, colours[words->tone], words->status);
    put(p, "  ");
    put(p, input);
    if (verdict != HATS_VERDICT_VERIFIED && !is_error(verdict)) {
        hats_buffer_printf(p->out, ": %s", words->meaning);
    }
    end_line(p);
}

/* "CODE at node 1 (ACTION), line 27" */
static void put_code_and_place(const page *p, const json_t *finding, const char *colour) {
    hats_buffer place = {0};
    hats_finding_place(&place, finding);
    put(p, "  ");
    put_in(p, colour, hats_member_text(finding, "error_code"));
    put(p, place.size > 0 ? " at " : "");
    put(p, hats_buffer_text(&place));
    if (hats_member_number(finding, "line") > 0) {
        hats_buffer_printf(p->out, ", line %" PRId64 "%s", hats_member_number(finding, "line"),
                           p->line_suffix);
    }
    p->out->failed |= place.failed;
    hats_buffer_free(&place);
}

static const char *colour_of(const json_t *finding) {
    return colours[hats_tone_of_finding(finding)];
}

static void put_cause(const page *p, const json_t *finding) {
    put_heading(p, "First cause");
    put_code_and_place(p, finding, colour_of(finding));
    hats_buffer_append_text(p->out, "\n  ");
    put(p, hats_member_text(finding, "message"));
    end_line(p);
    put_row(p, "field", hats_member_text(finding, "field"));
    put_row(p, "expected", hats_member_text(finding, "expected"));
    put_row(p, "actual", hats_member_text(finding, "actual"));
}

static void put_finding(const page *p, const json_t *finding, bool follows) {
    put_code_and_place(p, finding, follows ? faint : colour_of(finding));
    put(p, ": ");
    put(p, follows ? HATS_FOLLOWS_WORDS : hats_member_text(finding, "message"));
    end_line(p);
}

static void put_rest(const page *p, size_t unlisted) {
    if (unlisted > 0) {
        hats_buffer_printf(p->out, "  and %zu more; --format json lists them\n", unlisted);
    }
}

static void put_other_failures(const page *p, const json_t *failures) {
    const size_t count = json_array_size(failures);
    hats_listed_finding chosen[MOST_LISTED];
    const size_t listed = hats_other_failures(failures, chosen, MOST_LISTED);
    if (count > 1) {
        put_heading(p, "Also found");
    }
    for (size_t i = 0; i < listed; i++) {
        put_finding(p, chosen[i].finding, chosen[i].follows);
    }
    put_rest(p, count - 1 - listed);
}

static void put_omitted(const page *p, json_t *omitted) {
    const char *code = NULL;
    const json_t *count = NULL;
    json_object_foreach(omitted, code, count) {
        hats_buffer_printf(p->out, "  and %" JSON_INTEGER_FORMAT " further ",
                           json_integer_value(count));
        put(p, code);
        hats_buffer_append_text(p->out, ", counted but not kept\n");
    }
}

static void put_warnings(const page *p, const json_t *warnings) {
    const size_t count = json_array_size(warnings);
    if (count > 0) {
        put_heading(p, "Warnings");
    }
    for (size_t i = 0; i < count && i < MOST_WARNINGS; i++) {
        put_finding(p, json_array_get(warnings, i), false);
    }
    put_rest(p, count > MOST_WARNINGS ? count - MOST_WARNINGS : 0);
}

static void put_answers(const page *p, const json_t *result) {
    end_line(p);
    for (size_t i = 0; i < HATS_REPORT_QUESTIONS; i++) {
        const hats_report_answer answer = hats_answer_of(result, i);
        hats_buffer_printf(p->out, "  %-14s", answer.question);
        put_in(p, colours[answer.tone], answer.word);
        put(p, ": ");
        hats_escape_terminal(p->out, hats_string_bytes(answer.detail));
        end_line(p);
    }
}

static void put_particulars(const page *p, const json_t *result) {
    static const char *const rows[][2] = {
        {"Evidence", "evidence"},
        {"Bundle", "bundle_id"},
        {"Tenant", "tenant_id"},
        {"Log", "log"},
        {"Checked at", "logical_timestamp"},
        {"Frame hash", "frame_hash"},
        {"Content hash", "content_hash"},
    };
    end_line(p);
    for (size_t i = 0; i < HATS_COUNT(rows); i++) {
        put_row(p, rows[i][0], hats_member_text(result, rows[i][1]));
    }
    const int64_t entry = hats_member_number(json_object_get(result, "journal"), "seq");
    if (entry >= 0) {
        hats_buffer_printf(p->out, "  %-14sentry %" PRId64 "\n", "Journal", entry);
    }
}

static void put_not_checked(const page *p, const json_t *notes) {
    if (json_array_size(notes) > 0) {
        put_heading(p, "Not checked");
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        put(p, "  - ");
        put(p, note != NULL ? note : "");
        end_line(p);
    }
}

void hats_report_text(hats_buffer *out, const json_t *result, const char *input, bool in_colour) {
    const page p = {out, in_colour, hats_line_suffix(result)};
    const hats_verdict verdict = hats_verdict_of(result);
    const json_t *failures = json_object_get(result, "failures");
    put_title(&p, verdict, input != NULL ? input : hats_member_text(result, "input"));
    if (is_error(verdict)) {
        put_row(&p, "Error", hats_member_text(result, "error"));
        return;
    }
    if (json_array_size(failures) > 0) {
        put_cause(&p, json_array_get(failures, hats_first_cause(failures)));
        put_other_failures(&p, failures);
    }
    put_warnings(&p, json_object_get(result, "warnings"));
    put_omitted(&p, json_object_get(result, "omitted"));
    put_answers(&p, result);
    put_particulars(&p, result);
    put_not_checked(&p, json_object_get(result, "not_checked"));
}
