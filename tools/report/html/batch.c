#include "batch.h"

#include "parts.h"
#include "tools/report/batch_text.h"
#include "tools/report/cause.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_DETAILED = 24,
    DETAILED_OF_EACH = 3,
    MOST_ROWS = 10000,
    ROWS_OF_EACH = 100,
    SHOWN_HASH_DIGITS = 10
};

/* Markup that is gathered by verdict, so that one walk puts the worst first. */
typedef struct {
    hats_buffer text[HATS_VERDICT_COUNT];
    uint64_t room[HATS_VERDICT_COUNT];
    uint64_t left_out[HATS_VERDICT_COUNT];
} shelves;

typedef struct {
    const hats_summary_view *summary;
    shelves index; /* a row for each that is detailed */
    shelves details;
    shelves rows;
} gathering;

/* Every verdict before `end` gets a few places, so that many of one kind hide no other. The rest go
 * to the worst. */
static void share_out(shelves *s, const hats_survey *survey, hats_verdict end, uint64_t of_each,
                      uint64_t places) {
    for (size_t round = 0; round < 2; round++) {
        for (hats_verdict v = 0; v < end; v++) {
            const uint64_t wanted = survey->counts[v] - s->room[v];
            const uint64_t limit = round == 0 && of_each < places ? of_each : places;
            const uint64_t given = wanted < limit ? wanted : limit;
            s->room[v] += given;
            s->left_out[v] = wanted - given;
            places -= given;
        }
    }
}

static hats_buffer *take_place(shelves *s, hats_verdict verdict) {
    if (s->room[verdict] == 0) {
        return NULL;
    }
    s->room[verdict]--;
    return &s->text[verdict];
}

/* Moves what was gathered into `out`. */
static void unload(hats_buffer *out, shelves *s) {
    for (hats_verdict v = 0; v < HATS_VERDICT_COUNT; v++) {
        hats_buffer_append(out, s->text[v].data, s->text[v].size);
        out->failed |= s->text[v].failed;
        hats_buffer_free(&s->text[v]);
    }
}

static void put_left_out(hats_buffer *out, const shelves *s, const char *lead, const char *remedy) {
    const char *joint = NULL;
    for (hats_verdict v = 0; v < HATS_VERDICT_COUNT; v++) {
        if (s->left_out[v] > 0) {
            hats_buffer_printf(out, "%s%s %s %s", joint != NULL ? joint : "<p class=\"left-out\">",
                               joint != NULL ? "" : lead, hats_html_number(s->left_out[v]).text,
                               hats_verdicts[v].status);
            joint = ",";
        }
    }
    if (joint != NULL) {
        hats_buffer_printf(out, ". %s</p>\n", remedy);
    }
}

static void put_remarks(hats_buffer *out, const hats_result_view *result) {
    hats_buffer lines = {0};
    hats_report_remarks(&lines, result, 0);
    for (const char *line = hats_buffer_text(&lines); !lines.failed && *line != '\0';) {
        const hats_bytes text = {(const uint8_t *)line, strcspn(line, "\n")};
        hats_buffer_printf(out, "<small class=\"remark\">%s</small>", hats_html_quoted(text).text);
        line += text.size + 1;
    }
    out->failed |= lines.failed;
    hats_buffer_free(&lines);
}

static void put_row(hats_buffer *out, const hats_result_view *result, hats_verdict verdict) {
    const hats_verdict_words *words = &hats_verdicts[verdict];
    const hats_finding_view cause = hats_cause_of(result->failures);
    const size_t warnings = json_array_size(result->warnings);
    const int64_t nodes = result->nodes_total;
    hats_bytes hash = result->input_sha256;
    hash.size = hash.size < SHOWN_HASH_DIGITS ? hash.size : SHOWN_HASH_DIGITS;
    hats_buffer_printf(out, "<tr><td>%s</td><td>%s",
                       hats_html_signed(words->tone, words->status).text,
                       hats_html_quoted(result->input).text);
    if (cause.exists) {
        hats_buffer_append_text(out, "<small>");
        hats_html_code_and_place(out, result, &cause);
        hats_buffer_append_text(out, "</small>");
    } else if (result->error.data != NULL) {
        hats_buffer_printf(out, "<small>%s</small>", hats_html_quoted(result->error).text);
    } else if (warnings > 0) {
        hats_buffer_printf(out, "<small>%s</small>", hats_html_count(warnings, "warning").text);
    }
    put_remarks(out, result);
    for (hats_view_question i = 0; i < HATS_VIEW_QUESTIONS; i++) {
        const hats_report_answer answer = hats_answer_of(result, i);
        hats_buffer_printf(out, "</td><td%s>%s",
                           answer.tone == HATS_TONE_BAD ? " class=\"bad\"" : "", answer.word);
    }
    hats_buffer_printf(out, "</td><td>%s</td><td>%s%s</td></tr>\n",
                       nodes >= 0 ? hats_html_number((uint64_t)nodes).text : "",
                       hats_html_plain(hash).text, hash.size > 0 ? "&hellip;" : "");
}

static bool gather(void *context, json_t *json, hats_error *error) {
    gathering *g = context;
    const hats_result_view view = hats_result_view_of(json), *result = &view;
    const hats_verdict verdict = result->verdict;
    hats_buffer *details = take_place(&g->details, verdict), *rows = take_place(&g->rows, verdict);
    if (details != NULL) {
        put_row(&g->index.text[verdict], result, verdict);
        hats_html_problem(details, g->summary, result);
    }
    if (rows != NULL) {
        put_row(rows, result, verdict);
    }
    return !(g->details.text[verdict].failed || g->rows.text[verdict].failed) ||
           hats_out_of_memory(error);
}

/* The verdict on a series is a result, but no input. */
static uint64_t inputs_with(const hats_survey *survey, hats_verdict verdict) {
    return survey->counts[verdict] - survey->series_counts[verdict];
}

static void describe_inputs(hats_buffer *out, const hats_survey *survey) {
    uint64_t inputs = 0;
    for (hats_verdict verdict = 0; verdict < HATS_VERDICT_COUNT; verdict++) {
        inputs += inputs_with(survey, verdict);
    }
    hats_buffer_printf(out, "%s of %s verified",
                       hats_html_number(inputs_with(survey, HATS_VERDICT_VERIFIED)).text,
                       hats_html_count(inputs, "input").text);
    if (survey->series != NULL) {
        const bool all_hold =
            survey->series_counts[HATS_VERDICT_VERIFIED] == survey->total - inputs;
        hats_buffer_append_text(out,
                                all_hold ? ", and so is their series" : "; their series is not");
    }
}

static void put_heading(hats_buffer *out, const hats_survey *survey,
                        const hats_summary_view *summary) {
    static const char *const meanings[HATS_VERDICT_COUNT] = {
        [HATS_VERDICT_FAILED] = "some of the evidence is rejected",
        [HATS_VERDICT_ERROR] = "not everything could be checked",
        [HATS_VERDICT_NONE] = "the saved results are incomplete or contradict each other",
    };
    const hats_verdict verdict = hats_batch_verdict(survey, summary);
    hats_verdict_words words = hats_verdicts[verdict];
    words.meaning = meanings[verdict] != NULL ? meanings[verdict] : words.meaning;
    hats_buffer subject = {0};
    char caveat[sizeof HATS_LOGS_REMARK + sizeof(hats_html_short)];
    snprintf(caveat, sizeof caveat, HATS_LOGS_REMARK "%s.",
             hats_html_count(survey->without_log, "input").text);
    describe_inputs(&subject, survey);
    if (summary->is_shard) {
        hats_buffer_printf(&subject, ", in shard %" PRId64 " of %" PRId64 " alone",
                           summary->shard_index, summary->shard_count);
    }
    hats_html_begin(out, &words, hats_buffer_bytes(&subject), summary->logical_timestamp,
                    survey->without_log > 0 ? caveat : NULL);
    out->failed |= subject.failed;
    hats_buffer_free(&subject);
}

static void put_counts(hats_buffer *out, const hats_survey *survey) {
    static const hats_verdict order[] = {HATS_VERDICT_CHAIN_BREAK, HATS_VERDICT_FAILED,
                                         HATS_VERDICT_ERROR,       HATS_VERDICT_NONE,
                                         HATS_VERDICT_PARTIAL,     HATS_VERDICT_VERIFIED};
    hats_buffer_append_text(out, "<dl class=\"counts\">\n");
    for (size_t i = 0; i < HATS_COUNT(order); i++) {
        const hats_verdict_words *words = &hats_verdicts[order[i]];
        const uint64_t count =
            inputs_with(survey, order[i]) +
            (order[i] == HATS_VERDICT_ERROR ? inputs_with(survey, HATS_VERDICT_FAULT) : 0);
        if (count > 0 || order[i] != HATS_VERDICT_NONE) {
            hats_buffer_printf(out, "<div><dt>%s</dt><dd>%s</dd></div>\n",
                               count > 0 ? hats_html_signed(words->tone, words->status).text
                                         : words->status,
                               hats_html_number(count).text);
        }
    }
    hats_buffer_append_text(out, "</dl>\n");
}

static void put_table(hats_buffer *out, shelves *rows) {
    hats_buffer_append_text(out,
                            "<table class=\"inputs\">\n<thead><tr><th>Verdict</th><th>Input</th>"
                            "<th>Intact</th><th>Complete</th><th>Trusted</th><th>Nodes</th>"
                            "<th>SHA-256</th></tr></thead>\n<tbody>\n");
    unload(out, rows);
    hats_buffer_append_text(out, "</tbody>\n</table>\n");
}

static void put_problems(hats_buffer *out, const hats_survey *survey, gathering *g) {
    hats_html_section(out, "problems", "Problems");
    put_table(out, &g->index);
    put_left_out(out, &g->details,
                 "Not shown here or in detail:", "Verify an input alone for its own report.");
    if (survey->causes.row_count > 0) {
        hats_buffer_append_text(out, "<h3>What their first causes mean</h3>\n");
        hats_html_explain(out, &survey->causes, "input");
    }
    hats_html_section_end(out);
    hats_html_section(out, "details", "Problems in detail");
    unload(out, &g->details);
    hats_html_section_end(out);
}

static void put_census(hats_buffer *out, const hats_census *census) {
    for (size_t i = 0; i < census->row_count; i++) {
        hats_buffer_printf(out, "<li>%s <span class=\"note\">(%s)</span></li>\n",
                           hats_html_quoted(hats_buffer_bytes(&census->rows[i].text)).text,
                           hats_html_count(census->rows[i].count, "input").text);
    }
    hats_buffer_append_text(out, "</ul>\n");
    hats_html_left_out(out, census->left_out, "other mention");
}

static void put_added_checks(hats_buffer *out, const hats_census *checks) {
    if (checks->row_count > 0) {
        hats_html_section(out, "checks", HATS_ADDED_CHECKS_HEADING);
        hats_buffer_append_text(out, "<ul>\n");
        put_census(out, checks);
        hats_html_section_end(out);
    }
}

static void put_signers(hats_buffer *out, const hats_census *signers) {
    hats_html_section(out, "signers", "Signers");
    if (signers->row_count == 0) {
        hats_buffer_append_text(out, "<p>No key's signatures were shown to hold.</p>\n");
    } else {
        hats_buffer_append_text(out,
                                "<p>Signatures held under these keys. The table of inputs says "
                                "which inputs are trusted.</p>\n<ul class=\"hash\">\n");
        put_census(out, signers);
    }
    hats_html_section_end(out);
}

static void put_not_checked(hats_buffer *out, const hats_survey *survey,
                            const hats_summary_view *summary) {
    hats_html_section(out, "not-checked", "What was not checked");
    hats_buffer_append_text(out, "<ul>\n");
    hats_html_items(out, summary->not_checked);
    hats_html_items(out, hats_result_view_of(survey->series).not_checked);
    put_census(out, &survey->not_checked);
    hats_html_section_end(out);
}

static void put_reproduction(hats_buffer *out, const hats_summary_view *summary) {
    hats_html_section(out, "reproduce", "Reproduce these results");
    if (hats_html_command(out, summary, NULL)) {
        hats_buffer_append_text(out,
                                "<p class=\"note\">Run it from the same directory and on the same "
                                "files. With <code>--format jsonl</code> its last line shows these "
                                "values again.</p>\n");
    }
    hats_buffer_append_text(out, "<dl class=\"facts\">\n");
    hats_html_number_fact(out, "Exit code", summary->exit_code);
    hats_html_number_fact(out, "Nodes", summary->nodes);
    hats_html_fact(out, "Digest of inputs", summary->all_inputs_digest, true);
    hats_html_fact(out, "Digest of results", summary->results_digest, true);
    hats_html_members(out, summary->settings, true);
    hats_buffer_append_text(out, "</dl>\n");
    hats_html_section_end(out);
}

static void put_inputs(hats_buffer *out, shelves *rows) {
    hats_html_section(out, "inputs", "Inputs");
    put_left_out(out, rows, "Left out of this table:", "<code>--format jsonl</code> lists them.");
    put_table(out, rows);
    hats_html_section_end(out);
}

bool hats_html_batch_page(hats_buffer *out, const hats_results *results, const hats_survey *survey,
                          hats_error *error) {
    const hats_summary_view summary = hats_summary_view_of(results->summary);
    gathering g = {.summary = &summary};
    share_out(&g.details, survey, HATS_VERDICT_VERIFIED, DETAILED_OF_EACH, MOST_DETAILED);
    share_out(&g.rows, survey, HATS_VERDICT_COUNT, ROWS_OF_EACH, MOST_ROWS);
    const bool ok = results->walk(results->source, gather, &g, error);
    if (ok) {
        put_heading(out, survey, g.summary);
        put_counts(out, survey);
        hats_html_run_warnings(out, &summary, hats_result_view_of(survey->series).warnings);
        if (survey->total > survey->counts[HATS_VERDICT_VERIFIED]) {
            put_problems(out, survey, &g);
        }
        put_added_checks(out, &survey->checks);
        put_signers(out, &survey->signers);
        put_not_checked(out, survey, g.summary);
        put_reproduction(out, g.summary);
        if (survey->total > 0) {
            put_inputs(out, &g.rows);
        }
        hats_html_end(out, summary.verifier_version);
    }
    for (hats_verdict v = 0; v < HATS_VERDICT_COUNT; v++) {
        hats_buffer_free(&g.index.text[v]);
        hats_buffer_free(&g.details.text[v]);
        hats_buffer_free(&g.rows.text[v]);
    }
    return ok;
}
