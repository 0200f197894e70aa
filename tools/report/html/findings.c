#include "parts.h"

#include "tools/report/cause.h"

#include <hats/hats.h>
#include <inttypes.h>

void hats_html_code_and_place(hats_buffer *out, const json_t *result, const json_t *finding) {
    const int64_t line = hats_member_number(finding, "line");
    hats_buffer place = {0};
    hats_finding_place(&place, finding);
    hats_buffer_printf(out, "<code>%s</code>%s%s", hats_html_member(finding, "error_code").text,
                       place.size > 0 ? " at " : "",
                       hats_html_quoted(hats_buffer_bytes(&place)).text);
    if (line > 0) {
        hats_buffer_printf(out, ", line %" PRId64 "%s", line, hats_line_suffix(result));
    }
    out->failed |= place.failed;
    hats_buffer_free(&place);
}

static void put_comparison(hats_buffer *out, const json_t *finding) {
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    hats_html_fact(out, "Field", json_object_get(finding, "field"), true);
    hats_html_fact(out, "Expected", json_object_get(finding, "expected"), true);
    hats_html_fact(out, "Actual", json_object_get(finding, "actual"), true);
    hats_buffer_append_text(out, "</dl>\n");
}

void hats_html_cause(hats_buffer *out, const json_t *result) {
    const json_t *error = json_object_get(result, "error");
    const json_t *failures = json_object_get(result, "failures");
    const json_t *finding = json_array_get(failures, hats_first_cause(failures));
    if (json_is_string(error)) {
        hats_buffer_printf(out, "<div class=\"cause bad\">\n<p><b>Error:</b> %s</p>\n</div>\n",
                           hats_html_value(error).text);
    } else if (finding != NULL) {
        hats_buffer_printf(out, "<div class=\"cause %s\">\n<p><b>First cause:</b> ",
                           hats_html_tone(hats_tone_of_finding(finding)));
        hats_html_code_and_place(out, result, finding);
        hats_buffer_printf(out, "</p>\n<p>%s</p>\n", hats_html_member(finding, "message").text);
        put_comparison(out, finding);
        hats_buffer_append_text(out, "</div>\n");
    }
}

static void put_row(hats_buffer *out, const json_t *result, hats_listed_finding listed,
                    bool is_warning) {
    const hats_tone tone = hats_tone_of_finding(listed.finding);
    hats_buffer_printf(
        out, "<tr><td>%s</td><td>",
        is_warning ? "<b class=\"sign warning\">warning</b>"
                   : hats_html_signed(tone, tone == HATS_TONE_BAD ? "failure" : "undecided").text);
    hats_html_code_and_place(out, result, listed.finding);
    hats_buffer_printf(out, "</td><td>%s%s</td></tr>\n",
                       hats_html_member(listed.finding, "message").text,
                       listed.follows ? " <i>This " HATS_FOLLOWS_WORDS ".</i>" : "");
}

static uint64_t count_of(const json_t *number) {
    return json_integer_value(number) > 0 ? (uint64_t)json_integer_value(number) : 0;
}

static void put_omitted(hats_buffer *out, json_t *omitted) {
    const char *code = NULL;
    const json_t *number = NULL;
    uint64_t total = 0;
    json_object_foreach(omitted, code, number) {
        total += count_of(number);
    }
    if (total > 0) {
        hats_buffer_printf(out,
                           "<p class=\"left-out\">The run counted %s that it did not keep.</p>\n",
                           hats_html_count(total, "further finding").text);
    }
}

void hats_html_findings(hats_buffer *out, const json_t *result, size_t most) {
    const json_t *failures = json_object_get(result, "failures");
    const json_t *warnings = json_object_get(result, "warnings");
    const size_t total = json_array_size(failures) + json_array_size(warnings);
    hats_listed_finding chosen[HATS_HTML_MOST_FINDINGS] = {
        {json_array_get(failures, hats_first_cause(failures)), false}};
    size_t listed =
        chosen[0].finding != NULL ? 1 + hats_other_failures(failures, chosen + 1, most - 1) : 0;
    if (total == 0) {
        return;
    }
    hats_buffer_append_text(out, "<table class=\"findings\">\n<thead><tr><th>Severity</th>"
                                 "<th>Finding</th><th>Message</th></tr></thead>\n<tbody>\n");
    for (size_t i = 0; i < listed; i++) {
        put_row(out, result, chosen[i], false);
    }
    for (size_t i = 0; i < json_array_size(warnings) && i < most; i++, listed++) {
        put_row(out, result, (hats_listed_finding){json_array_get(warnings, i), false}, true);
    }
    hats_buffer_append_text(out, "</tbody>\n</table>\n");
    hats_html_left_out(out, total - listed, "finding");
    put_omitted(out, json_object_get(result, "omitted"));
}

void hats_html_count_codes(hats_census *codes, const json_t *result) {
    static const char *const lists[] = {"failures", "warnings"};
    for (size_t list = 0; list < HATS_COUNT(lists); list++) {
        const json_t *findings = json_object_get(result, lists[list]);
        for (size_t i = 0; i < json_array_size(findings); i++) {
            const json_t *code = json_object_get(json_array_get(findings, i), "error_code");
            hats_census_add(codes, hats_string_bytes(code), 1);
        }
    }
    const char *code = NULL;
    const json_t *number = NULL;
    json_object_foreach(json_object_get(result, "omitted"), code, number) {
        hats_census_add(codes, hats_bytes_of(code), count_of(number));
    }
}

void hats_html_explain(hats_buffer *out, const hats_census *codes, const char *noun) {
    out->failed |= codes->failed;
    hats_buffer_append_text(out, "<dl class=\"codes\">\n");
    for (size_t i = 0; i < codes->row_count; i++) {
        const hats_bytes code = hats_buffer_bytes(&codes->rows[i].text);
        const char *text = hats_buffer_text(&codes->rows[i].text);
        const hats_code *known = strlen(text) == code.size ? hats_find_code(NULL, text) : NULL;
        hats_buffer_printf(out, "<div><dt><code>%s</code> <span>%s</span></dt>\n",
                           hats_html_quoted(code).text,
                           hats_html_count(codes->rows[i].count, noun).text);
        if (known != NULL) {
            hats_buffer_printf(out, "<dd>%s <b>What to do:</b> %s</dd></div>\n",
                               hats_html_plain(hats_bytes_of(known->meaning)).text,
                               hats_html_plain(hats_bytes_of(known->remedy)).text);
        } else {
            hats_buffer_append_text(out, "<dd>This code comes from a rule or from a third party's "
                                         "stage, whose own text explains it.</dd></div>\n");
        }
    }
    hats_buffer_append_text(out, "</dl>\n");
    if (codes->left_out > 0) {
        hats_buffer_printf(out, "<p class=\"left-out\">Other codes account for %s.</p>\n",
                           hats_html_count(codes->left_out, noun).text);
    }
}
