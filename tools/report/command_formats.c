#include "command_formats.h"

#include "cli/output.h"

#include "tools/report/html/html.h"
#include "json/access.h"
#include "json/dump.h"

#include <inttypes.h>

const hats_flag hats_report_flags[] = {
    {.name = "format",
     .value_name = "text|json|jsonl|junit|html",
     .help = "how to print the results (default text, or by the suffix of --output)"},
    {.name = "output",
     .value_name = "FILE",
     .letter = 'o',
     .help = "write them to this file, which appears whole or not at all",
     .traits = HATS_FLAG_REDIRECTS},
    {0},
};

static void text_row(hats_buffer *out, const json_t *result, bool is_first) {
    (void)is_first;
    hats_report_row(out, result, hats_wants_colour());
}

static void text_end(hats_buffer *out, const json_t *summary, const json_t *shared_notes) {
    hats_report_summary(out, summary, shared_notes, hats_wants_colour());
}

static void append_indented(hats_buffer *out, const json_t *value, const char *indent) {
    hats_buffer text = {0};
    hats_json_append(&text, value, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    for (const char *line = hats_buffer_text(&text); *line != '\0';) {
        const size_t size = strcspn(line, "\n");
        const bool goes_on = line[size] != '\0';
        hats_buffer_append(out, line, size + goes_on);
        hats_buffer_append_text(out, goes_on ? indent : "");
        line += size + goes_on;
    }
    out->failed |= text.failed;
    hats_buffer_free(&text);
}

#define JSON_START "{\n  \"bundles\": ["

static void json_row(hats_buffer *out, const json_t *result, bool is_first) {
    hats_buffer_append_text(out, is_first ? JSON_START "\n    " : ",\n    ");
    append_indented(out, result, "    ");
}

static void json_end(hats_buffer *out, const json_t *summary, const json_t *shared_notes) {
    (void)shared_notes;
    hats_buffer_printf(
        out, "%s],\n  \"status\": \"%s\",\n  \"exit_code\": %" PRId64 ",\n  \"summary\": ",
        hats_member_number(summary, "inputs") > 0 ? "\n  " : JSON_START,
        hats_member_text(summary, "status"), hats_member_number(summary, "exit_code"));
    append_indented(out, summary, "  ");
    hats_buffer_append_text(out, "\n}\n");
}

static void lines_end(hats_buffer *out, const json_t *summary, const json_t *shared_notes) {
    (void)shared_notes;
    hats_buffer_append_text(out, "{\"summary\":");
    hats_json_append(out, summary, JSON_COMPACT | JSON_ENSURE_ASCII);
    hats_buffer_append_text(out, "}\n");
}

/* With an `end` and no `row`, a result is printed as its line of JSON. */
static const hats_format formats[] = {
    {.name = "text", .row = text_row, .end = text_end, .is_brief = true, .has_single_form = true},
    {.name = "json", .row = json_row, .end = json_end, .has_single_form = true},
    {.name = "jsonl", .end = lines_end},
    {.name = "junit", .module = "junit", .symbol = "hats_write_junit"},
    {.name = "html", .write = hats_report_html},
};

const hats_format *hats_format_of(const hats_arguments *arguments) {
    size_t i = HATS_COUNT(formats) - 1;
    while (i > 0 && !hats_flag_is(arguments, "format", formats[i].name)) {
        i--;
    }
    return &formats[i];
}
