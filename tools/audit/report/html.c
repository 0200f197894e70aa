/* An audit as one HTML page that needs no script and no other file. */
#include "html_member.h"
#include "reports.h"

#include "tools/report/html/parts.h"

enum {
    MOST_FAILURES = 1000,
    MOST_WARNINGS = 200,
    MOST_INPUTS = 20,
};

static const uint8_t style[] = {
#include "audit_style.inc"
};

static void put_header(hats_buffer *out, const json_t *audit) {
    const hats_verdict_words *verdict = audit_verdict(audit);
    const json_t *patterns = json_object_get(audit, "patterns");
    const json_t *summary = json_object_get(audit, HATS_RESULT_SUMMARY);
    const audit_words at = audit_moment(json_object_get(audit, HATS_RESULT_LOGICAL_TIMESTAMP));
    hats_buffer_append_text(out, "<header>\n<p class=\"masthead\"><b>Audit of logs</b>");
    if (at.text[0] != '\0') {
        hats_buffer_printf(out, " <span>As of %s UTC</span>", at.text);
    }
    hats_buffer_printf(
        out, "</p>\n<div class=\"verdict %s\">\n<h1>%s</h1>\n<p class=\"subject\">%s</p>\n",
        hats_html_tone(verdict->tone), verdict->status,
        audit_quoted(audit, HATS_RESULT_ANSWER).text);
    if (json_is_object(summary)) {
        hats_buffer_printf(out, "<p>Period: <b>%s</b><br>Checked: %s of %s</p>\n",
                           audit_period(audit).text, audit_counted(summary, "lines", "line").text,
                           audit_counted(summary, "machines", "machine").text);
    } else {
        hats_buffer_printf(out, "<p>%s</p>\n", audit_quoted(audit, HATS_RESULT_ERROR).text);
    }
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        hats_buffer_printf(out, "%s<code>%s</code>%s",
                           i == 0 ? "<p class=\"caveat\">Only these sources: " : ", ",
                           hats_html_value(json_array_get(patterns, i)).text,
                           i + 1 == json_array_size(patterns) ? "</p>\n" : "");
    }
    hats_buffer_append_text(out, "</div>\n</header>\n<main>\n");
}

static void put_kind(hats_buffer *out, const json_t *problem) {
    const size_t state = audit_state_row(json_object_get(problem, "state"));
    if (hats_member_is(problem, HATS_RESULT_SEVERITY, HATS_SEVERITY_WARNING)) {
        hats_buffer_append_text(out, "<b class=\"sign warning\">warning</b>");
    } else if (state < AUDIT_NAMED_STATES) {
        hats_buffer_printf(out, "<b class=\"state\"><i class=\"cell %s\"></i>%s</b>",
                           audit_states[state].name, audit_states[state].name);
    } else if (hats_member_is(problem, HATS_RESULT_SEVERITY, HATS_SEVERITY_UNDECIDED)) {
        hats_buffer_append_text(out, hats_html_signed(HATS_TONE_OPEN, "undecided").text);
    } else {
        const bool is_failure =
            hats_member_is(problem, HATS_RESULT_SEVERITY, HATS_SEVERITY_FAILURE);
        hats_buffer_append_text(
            out, hats_html_signed(HATS_TONE_BAD, is_failure ? "failed" : "error").text);
    }
}

static void put_problem(hats_buffer *out, const json_t *problem, bool has_remedy) {
    const audit_words extent = audit_extent(problem);
    hats_buffer line = {0};
    audit_append_line(&line, problem);
    hats_buffer_printf(out, "<tr><td><b>%s</b><small>", audit_quoted(problem, "machine").text);
    put_kind(out, problem);
    hats_buffer_printf(out, "</small><td>%s<td>%s", audit_when(problem).text,
                       audit_quoted(problem, HATS_RESULT_MESSAGE).text);
    if (has_remedy && audit_member(problem, "remedy").size > 0) {
        hats_buffer_printf(out, "<p><b>What to do:</b> %s</p>",
                           audit_quoted(problem, "remedy").text);
    }
    hats_buffer_printf(out, "<small><code>%s</code> %s%s%s%s%s</small>\n",
                       audit_quoted(problem, HATS_RESULT_ERROR_CODE).text,
                       audit_quoted(problem, "path").text, extent.text[0] != '\0' ? ", " : "",
                       extent.text, line.size > 0 ? ", in " : "",
                       hats_html_quoted(hats_buffer_bytes(&line)).text);
    out->failed |= line.failed;
    hats_buffer_free(&line);
}

static void put_problems(hats_buffer *out, const json_t *audit, bool are_warnings) {
    json_t *problems = audit_problems_to_show(audit, are_warnings);
    const size_t count = json_array_size(problems),
                 most = are_warnings ? MOST_WARNINGS : MOST_FAILURES;
    out->failed |= problems == NULL;
    if (count > 0) {
        hats_html_section(out, are_warnings ? "warnings" : "problems",
                          are_warnings ? "Warnings, which do not stop a pass" : "Problems");
        hats_buffer_append_text(out, "<table class=\"problems\"><thead><tr><th>Machine<th>When "
                                     "(UTC)<th>What was found</thead>\n");
        for (size_t i = 0; i < count && i < most; i++) {
            put_problem(out, json_array_get(problems, i), !are_warnings);
        }
        hats_buffer_append_text(out, "</table>\n");
        hats_html_left_out(out, count > most ? count - most : 0,
                           are_warnings ? "warning" : "problem");
        hats_html_section_end(out);
    }
    json_decref(problems);
}

static void put_remarks(hats_buffer *out, const json_t *audit) {
    json_t *remarks = audit_remarks_to_show(audit);
    out->failed |= remarks == NULL;
    hats_html_section(out, "not-checked", "What was not checked");
    hats_buffer_append_text(out, "<ul>\n");
    hats_html_items(out, remarks);
    hats_buffer_append_text(out, "</ul>\n");
    hats_html_section_end(out);
    json_decref(remarks);
}

static void put_terms(hats_buffer *out) {
    hats_html_section(out, "terms", "Terms");
    hats_buffer_append_text(
        out, "<p class=\"note\">A machine's <b>recorder</b> copies each line of its logs, the "
             "<b>sources</b>, into a <b>trail</b>. "
             "A trail is a row of files called <b>segments</b>, which the machine signs with its "
             "<b>key</b>. Whoever controls the machine holds that key. "
             "An <b>anchor</b> is someone else's word that a segment existed by a certain time: a "
             "<b>witness</b>'s <b>checkpoint</b>, or a time stamp. "
             "The <b>trust file</b> is the auditor's list of machines, keys and witnesses.</p>\n");
    hats_html_section_end(out);
}

static void put_command(hats_buffer *out, const json_t *audit) {
    const json_t *inputs = json_object_get(audit, HATS_RESULT_INPUTS);
    const size_t count = json_array_size(inputs);
    hats_shell_line command = {0};
    audit_append_command(&command, audit);
    hats_html_section(out, "reproduce", "To repeat this audit");
    hats_buffer_append_text(out, "<pre class=\"command\">");
    hats_html_append(out, hats_buffer_bytes(&command.text));
    hats_buffer_append_text(out, "</pre>\n<p class=\"note\">It was made with these files, which "
                                 "have these SHA-256 hashes.</p>\n<dl class=\"facts\">\n");
    for (size_t i = 0; i < count && i < MOST_INPUTS; i++) {
        const json_t *input = json_array_get(inputs, i);
        hats_buffer_printf(out, "<dt>%s</dt><dd class=\"hash\">%s</dd>\n",
                           audit_quoted(input, "path").text, audit_quoted(input, "sha256").text);
    }
    hats_buffer_append_text(out, "</dl>\n");
    hats_html_left_out(out, count > MOST_INPUTS ? count - MOST_INPUTS : 0, "file");
    hats_html_section_end(out);
    out->failed |= command.text.failed;
    hats_buffer_free(&command.text);
}

void audit_report_html(hats_buffer *out, const json_t *audit) {
    hats_buffer title = {0};
    hats_buffer_printf(&title, "audit of logs%s%s", audit_when(audit).text[0] != '\0' ? ", " : "",
                       audit_when(audit).text);
    hats_html_open(out, audit_verdict(audit)->status, hats_buffer_bytes(&title),
                   (hats_bytes){style, sizeof style});
    hats_buffer_free(&title);
    put_header(out, audit);
    if (json_is_object(json_object_get(audit, HATS_RESULT_SUMMARY))) {
        audit_html_grid(out, audit);
        put_problems(out, audit, false);
        put_problems(out, audit, true);
        audit_html_machines(out, audit);
        audit_html_details(out, audit);
        put_remarks(out, audit);
        put_command(out, audit);
        put_terms(out);
    }
    hats_html_end(out, audit_member(audit, HATS_RESULT_VERIFIER_VERSION));
}
