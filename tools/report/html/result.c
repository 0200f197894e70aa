/* One result: as a page of its own, or in brief among a batch's problems. */
#include "parts.h"

#include "tools/report/trail_rows.h"

enum {
    FINDINGS_IN_BRIEF = 3,
    MOST_STAGES = 64,
    MOST_TRAIL_ROWS = 200
};

static size_t finding_count(const hats_result_view *result) {
    return json_array_size(result->failures) + json_array_size(result->warnings);
}

static void put_answers(hats_buffer *out, const hats_result_view *result) {
    hats_buffer_append_text(out, "<dl class=\"answers\">\n");
    for (hats_view_question i = 0; i < HATS_VIEW_QUESTIONS; i++) {
        const hats_report_answer answer = hats_answer_of(result, i);
        hats_buffer_printf(out, "<div><dt>%s</dt><dd>%s</dd><dd>%s</dd></div>\n", answer.question,
                           hats_html_signed(answer.tone, answer.word).text,
                           hats_html_quoted(answer.detail).text);
    }
    hats_buffer_append_text(out, "</dl>\n");
}

static void put_findings(hats_buffer *out, const hats_result_view *result) {
    hats_html_section(out, "findings", "Findings");
    if (finding_count(result) == 0) {
        hats_buffer_append_text(out, "<p>The result lists none.</p>\n");
    } else {
        hats_census codes = {0};
        hats_html_findings(out, result, HATS_HTML_MOST_FINDINGS);
        hats_html_count_codes(&codes, result);
        hats_buffer_append_text(out, "<h3>What they mean</h3>\n");
        hats_html_explain(out, &codes, "finding");
        hats_census_free(&codes);
    }
    hats_html_section_end(out);
}

static void put_signers(hats_buffer *out, const hats_result_view *result) {
    const json_t *signers = result->signers;
    const hats_report_answer trusted = hats_answer_of(result, HATS_VIEW_TRUSTED);
    hats_html_section(out, "signers", "Signers");
    if (json_array_size(signers) == 0) {
        hats_buffer_append_text(out, "<p>No key's signatures were shown to hold.</p>\n");
    } else {
        hats_buffer_printf(out, "<p>Signatures held under %s:</p>\n<ul class=\"hash\">\n",
                           json_array_size(signers) == 1 ? "this key" : "these keys");
        hats_html_items(out, signers);
        hats_buffer_printf(out, "</ul>\n<p>%s: %s.</p>\n",
                           trusted.tone == HATS_TONE_GOOD ? "Trusted"
                                                          : "That does not establish trust",
                           hats_html_quoted(trusted.detail).text);
    }
    hats_html_section_end(out);
}

static void put_not_checked(hats_buffer *out, const hats_summary_view *summary,
                            const hats_result_view *result) {
    const json_t *own = result->not_checked;
    hats_html_section(out, "not-checked", "What was not checked");
    hats_buffer_append_text(out, "<ul>\n");
    if (json_array_size(own) == 0) {
        hats_buffer_append_text(out, "<li>The result does not say.</li>\n");
    }
    hats_html_items(out, own);
    hats_html_items(out, summary->not_checked);
    hats_buffer_append_text(out, "</ul>\n");
    hats_html_section_end(out);
}

static void put_particulars(hats_buffer *out, const hats_result_view *result) {
    const char *attributes_heading = hats_attributes_heading(result);
    hats_html_section(out, "evidence", "The evidence");
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    hats_html_fact(out, "Kind", result->evidence, false);
    hats_html_fact(out, result->is_trail ? "Trail id" : "Bundle", result->bundle_id, false);
    hats_html_fact(out, "Tenant", result->tenant_id, false);
    hats_html_fact(out, result->is_trail ? "Name" : "Session", result->session_id, false);
    hats_html_fact(out, "Created", result->created_at, false);
    hats_html_fact(out, "Log", result->log, false);
    hats_html_fact(out, "Input SHA-256", result->input_sha256, true);
    hats_html_fact(out, "Content hash", result->content_hash, true);
    hats_html_fact(out, "Last node's hash", result->head_hash, true);
    hats_html_fact(out, "Frame hash", result->frame_hash, true);
    hats_html_number_fact(out, "Journal entry", result->journal_entry);
    hats_buffer_append_text(out, "</dl>\n");
    if (result->verdict != HATS_VERDICT_VERIFIED) {
        hats_buffer_append_text(out, "<p class=\"note\">Names and times are as the evidence states "
                                     "them, and it did not pass.</p>\n");
    }
    if (attributes_heading != NULL) {
        hats_buffer_printf(out, "<h3>%s</h3>\n<dl class=\"facts\">\n", attributes_heading);
        hats_html_members(out, result->attributes, false);
        hats_buffer_append_text(out, "</dl>\n");
    }
    hats_html_section_end(out);
}

static void put_check(void *out, const hats_added_check *check) {
    hats_buffer_printf(out, "<li>%s %s %s %s</li>\n",
                       hats_html_signed(check->tone, check->outcome).text,
                       check->is_rule ? "rule" : "stage", hats_html_quoted(check->name).text,
                       hats_html_quoted(check->version).text);
}

static void put_added_checks(hats_buffer *out, const hats_result_view *result) {
    if (hats_added_checks(result, NULL, NULL) > 0) {
        hats_html_section(out, "checks", HATS_ADDED_CHECKS_HEADING);
        hats_buffer_append_text(out, "<ul>\n");
        hats_added_checks(result, put_check, out);
        hats_buffer_append_text(out, "</ul>\n");
        hats_html_section_end(out);
    }
}

static void put_stages(hats_buffer *out, const json_t *stages) {
    const size_t count = json_array_size(stages);
    for (size_t i = 0; i < count && i < MOST_STAGES; i++) {
        const hats_stage_view stage = hats_stage_at(stages, i);
        hats_buffer_printf(out, "%s%s&nbsp;%s%s", i == 0 ? "<dt>Stages</dt><dd>" : ", ",
                           hats_html_quoted(stage.id).text, hats_html_quoted(stage.version).text,
                           stage.is_skipped ? " (skipped)" : "");
        if (stage.is_third_party) {
            hats_buffer_printf(out, " (a third party's, SHA-256 <code>%s</code>)",
                               hats_html_quoted(stage.sha256).text);
        }
    }
    if (count > 0) {
        hats_buffer_append_text(out, count > MOST_STAGES ? " and more</dd>\n" : "</dd>\n");
    }
}

static void put_reproduction(hats_buffer *out, const hats_summary_view *summary,
                             const hats_result_view *result) {
    hats_html_section(out, "reproduce", "Reproduce this result");
    if (hats_html_command(out, summary, result)) {
        hats_buffer_append_text(out,
                                "<p class=\"note\">Run it from the same directory and on the same "
                                "files. With <code>--format json</code> it shows these values "
                                "again.</p>\n");
    }
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    hats_html_number_fact(out, "Exit code", result->exit_code);
    hats_html_fact(out, "Run digest", result->run_digest, true);
    hats_html_fact(out, "Pipeline digest", result->pipeline_digest, true);
    hats_html_fact(out, "Proof profile", result->proof_profile, false);
    put_stages(out, result->stages);
    hats_buffer_append_text(out, "</dl>\n");
    hats_html_section_end(out);
}

static void put_chain(hats_buffer *out, const hats_result_view *result) {
    hats_html_section(out, "chain", "The chain over time");
    if (!hats_html_picture(out, result)) {
        hats_buffer_append_text(out, "<p>This result has no chain of nodes to draw.</p>\n");
    }
    hats_html_section_end(out);
}

static void put_trail_heading(void *out, const char *heading) {
    hats_buffer_printf(out, "</dl>\n<h3>%s</h3>\n<dl class=\"facts\">\n", heading);
}

static void put_trail_row(void *out, const char *label, hats_bytes value) {
    hats_html_fact(out, label, value, false);
}

static void put_trail(hats_buffer *out, const hats_result_view *result) {
    hats_html_section(out, "trail", "What the trail holds");
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    out->failed |= !hats_trail_rows(result, MOST_TRAIL_ROWS,
                                    &(hats_row_visitor){put_trail_heading, put_trail_row, out});
    hats_buffer_append_text(out, "</dl>\n");
    hats_html_section_end(out);
}

void hats_html_result_page(hats_buffer *out, const hats_summary_view *summary,
                           const hats_result_view *result) {
    const hats_verdict verdict = result->verdict;
    const bool is_judged = hats_verdicts[verdict].is_judgement;
    hats_html_begin(out, &hats_verdicts[verdict],
                    hats_bytes_is(result->input, "-") ? hats_bytes_of("standard input")
                                                      : result->input,
                    result->logical_timestamp, hats_log_remark(result));
    put_answers(out, result);
    hats_html_cause(out, result);
    hats_html_run_warnings(out, summary, NULL);
    if (is_judged) {
        if (result->is_trail) {
            put_trail(out, result);
        } else {
            put_chain(out, result);
        }
        put_findings(out, result);
        put_added_checks(out, result);
        put_signers(out, result);
    }
    put_not_checked(out, summary, result);
    if (is_judged) {
        put_particulars(out, result);
    }
    put_reproduction(out, summary, result);
    hats_html_end(out, result->verifier_version);
}

void hats_html_problem(hats_buffer *out, const hats_summary_view *summary,
                       const hats_result_view *result) {
    const hats_verdict verdict = result->verdict;
    const hats_verdict_words *words = &hats_verdicts[verdict];
    hats_buffer_printf(out, "<article>\n<h3>%s %s</h3>\n<p class=\"meaning\">%s.</p>\n",
                       hats_html_signed(words->tone, words->status).text,
                       hats_html_quoted(result->input).text, words->meaning);
    hats_html_cause(out, result);
    if (result->log.data != NULL) {
        hats_buffer_printf(out, "<p class=\"note\">Its log is %s.</p>\n",
                           hats_html_quoted(result->log).text);
    }
    if (hats_verdicts[verdict].is_judgement) {
        put_answers(out, result);
        if (words->tone == HATS_TONE_BAD) {
            hats_html_picture(out, result);
        }
        if (finding_count(result) > 1) {
            hats_html_findings(out, result, FINDINGS_IN_BRIEF);
        }
    }
    hats_html_command(out, summary, result);
    hats_buffer_append_text(out, "</article>\n");
}
