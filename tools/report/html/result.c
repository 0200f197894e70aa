/* One result: as a page of its own, or in brief among a batch's problems. */
#include "parts.h"

enum {
    FINDINGS_IN_BRIEF = 3,
    MOST_STAGES = 64
};

static size_t finding_count(const json_t *result) {
    return json_array_size(json_object_get(result, "failures")) +
           json_array_size(json_object_get(result, "warnings"));
}

static void put_answers(hats_buffer *out, const json_t *result) {
    hats_buffer_append_text(out, "<dl class=\"answers\">\n");
    for (size_t i = 0; i < HATS_REPORT_QUESTIONS; i++) {
        const hats_report_answer answer = hats_answer_of(result, i);
        hats_buffer_printf(out, "<div><dt>%s</dt><dd>%s</dd><dd>%s</dd></div>\n", answer.question,
                           hats_html_signed(answer.tone, answer.word).text,
                           hats_html_value(answer.detail).text);
    }
    hats_buffer_append_text(out, "</dl>\n");
}

static void put_findings(hats_buffer *out, const json_t *result) {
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

static void put_signers(hats_buffer *out, const json_t *result) {
    const json_t *signers = json_object_get(result, "signers");
    const hats_report_answer trusted = hats_answer_of(result, HATS_REPORT_QUESTIONS - 1);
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
                           hats_html_value(trusted.detail).text);
    }
    hats_html_section_end(out);
}

static void put_not_checked(hats_buffer *out, const json_t *summary, const json_t *result) {
    const json_t *own = json_object_get(result, "not_checked");
    hats_html_section(out, "not-checked", "What was not checked");
    hats_buffer_append_text(out, "<ul>\n");
    if (json_array_size(own) == 0) {
        hats_buffer_append_text(out, "<li>The result does not say.</li>\n");
    }
    hats_html_items(out, own);
    hats_html_items(out, json_object_get(summary, "not_checked"));
    hats_buffer_append_text(out, "</ul>\n");
    hats_html_section_end(out);
}

static void put_particulars(hats_buffer *out, const json_t *result) {
    static const char *const stated[][2] = {
        {"Kind", "evidence"},      {"Bundle", "bundle_id"},   {"Tenant", "tenant_id"},
        {"Session", "session_id"}, {"Created", "created_at"}, {"Log", "log"},
    };
    static const char *const hashes[][2] = {
        {"Input SHA-256", "input_sha256"},
        {"Content hash", "content_hash"},
        {"Last node's hash", "head_hash"},
        {"Frame hash", "frame_hash"},
    };
    hats_html_section(out, "evidence", "The evidence");
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    for (size_t i = 0; i < HATS_COUNT(stated); i++) {
        hats_html_fact(out, stated[i][0], json_object_get(result, stated[i][1]), false);
    }
    hats_html_members(out, "Attribute ", json_object_get(result, "attributes"), false);
    for (size_t i = 0; i < HATS_COUNT(hashes); i++) {
        hats_html_fact(out, hashes[i][0], json_object_get(result, hashes[i][1]), true);
    }
    hats_html_fact(out, "Journal entry", json_object_get(json_object_get(result, "journal"), "seq"),
                   false);
    hats_buffer_append_text(out, "</dl>\n");
    if (hats_verdict_of(result) != HATS_VERDICT_VERIFIED) {
        hats_buffer_append_text(out, "<p class=\"note\">Names and times are as the evidence states "
                                     "them, and it did not pass.</p>\n");
    }
    hats_html_section_end(out);
}

static void put_stages(hats_buffer *out, const json_t *stages) {
    const size_t count = json_array_size(stages);
    for (size_t i = 0; i < count && i < MOST_STAGES; i++) {
        const json_t *stage = json_array_get(stages, i);
        hats_buffer_printf(out, "%s%s&nbsp;%s%s", i == 0 ? "<dt>Stages</dt><dd>" : ", ",
                           hats_html_member(stage, "id").text,
                           hats_html_member(stage, "version").text,
                           json_is_true(json_object_get(stage, "skipped")) ? " (skipped)" : "");
        if (json_is_string(json_object_get(stage, "sha256"))) {
            hats_buffer_printf(out, " (a third party's, SHA-256 <code>%s</code>)",
                               hats_html_member(stage, "sha256").text);
        }
    }
    hats_buffer_append_text(out, count > MOST_STAGES ? " and more</dd>\n"
                                 : count > 0         ? "</dd>\n"
                                                     : "");
}

static void put_reproduction(hats_buffer *out, const json_t *summary, const json_t *result) {
    hats_html_section(out, "reproduce", "Reproduce this result");
    if (hats_html_command(out, summary, result)) {
        hats_buffer_append_text(out,
                                "<p class=\"note\">Run it from the same directory and on the same "
                                "files. With <code>--format json</code> it shows these values "
                                "again.</p>\n");
    }
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    hats_html_fact(out, "Exit code", json_object_get(result, "exit_code"), false);
    hats_html_fact(out, "Run digest", json_object_get(result, "run_digest"), true);
    hats_html_fact(out, "Pipeline digest", json_object_get(result, "pipeline_digest"), true);
    hats_html_fact(out, "Proof profile", json_object_get(result, "proof_profile"), false);
    put_stages(out, json_object_get(result, "stages"));
    hats_buffer_append_text(out, "</dl>\n");
    hats_html_section_end(out);
}

void hats_html_result_page(hats_buffer *out, const json_t *summary, const json_t *result) {
    const hats_verdict verdict = hats_verdict_of(result);
    const bool is_judged = hats_verdicts[verdict].is_judgement;
    hats_html_begin(out, &hats_verdicts[verdict],
                    hats_member_is(result, "input", "-")
                        ? hats_bytes_of("standard input")
                        : hats_string_bytes(json_object_get(result, "input")),
                    json_object_get(result, "logical_timestamp"));
    put_answers(out, is_judged ? result : NULL);
    hats_html_cause(out, result);
    if (is_judged) {
        hats_html_section(out, "chain", "The chain over time");
        if (!hats_html_picture(out, result)) {
            hats_buffer_append_text(out, "<p>This result has no chain of nodes to draw.</p>\n");
        }
        hats_html_section_end(out);
        put_findings(out, result);
        put_signers(out, result);
    }
    put_not_checked(out, summary, result);
    if (is_judged) {
        put_particulars(out, result);
    }
    put_reproduction(out, summary, result);
    hats_html_end(out, json_object_get(result, "verifier_version"));
}

void hats_html_problem(hats_buffer *out, const json_t *summary, const json_t *result) {
    const hats_verdict verdict = hats_verdict_of(result);
    const hats_verdict_words *words = &hats_verdicts[verdict];
    hats_buffer_printf(out, "<article>\n<h3>%s %s</h3>\n<p class=\"meaning\">%s.</p>\n",
                       hats_html_signed(words->tone, words->status).text,
                       hats_html_member(result, "input").text, words->meaning);
    hats_html_cause(out, result);
    if (json_is_string(json_object_get(result, "log"))) {
        hats_buffer_printf(out, "<p class=\"note\">Its log is %s.</p>\n",
                           hats_html_member(result, "log").text);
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
