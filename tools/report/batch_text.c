#include "batch_text.h"

#include "base/escape.h"
#include "cause.h"
#include "remarks.h"
#include "results.h"
#include "text.h"
#include "json/access.h"

#include <inttypes.h>

enum {
    STATUS_WIDTH = 13
};

/* `lead` is ours, and `text` is escaped. */
static void put_line(hats_buffer *out, int indent, const char *lead, hats_bytes text) {
    hats_buffer_printf(out, "%*s%s", indent, "", lead);
    hats_escape_terminal(out, text);
    hats_buffer_append_byte(out, '\n');
}

static void put_status(hats_buffer *out, hats_verdict verdict, bool in_colour) {
    hats_report_in_tone(out, hats_verdicts[verdict].tone, hats_verdicts[verdict].status, in_colour);
}

static void put_finding(hats_buffer *out, const hats_finding_view *finding) {
    hats_buffer place = {0};
    hats_finding_place(&place, finding);
    hats_escape_terminal(out, finding->code);
    hats_buffer_append_text(out, place.size > 0 ? " at " : "");
    hats_escape_terminal(out, hats_buffer_bytes(&place));
    hats_buffer_append_text(out, ": ");
    hats_escape_terminal(out, finding->message);
    out->failed |= place.failed;
    hats_buffer_free(&place);
}

static void put_one_of(hats_buffer *out, const char *prefix, const json_t *findings, size_t index) {
    const hats_finding_view finding = hats_finding_at(findings, index);
    if (!finding.exists) {
        return;
    }
    hats_buffer_printf(out, "%*s%s", STATUS_WIDTH, "", prefix);
    put_finding(out, &finding);
    if (json_array_size(findings) > 1) {
        hats_buffer_printf(out, " (and %zu more)", json_array_size(findings) - 1);
    }
    hats_buffer_append_byte(out, '\n');
}

/* In quotes, so that one value cannot pass for two attributes. */
static void put_attributes(hats_buffer *line, json_t *attributes) {
    const char *name = NULL, *joint = ": ";
    const json_t *value = NULL;
    json_object_foreach(attributes, name, value) {
        const hats_bytes text = hats_string_bytes(value);
        hats_buffer_printf(line, "%s%s=\"", joint, name);
        for (size_t i = 0; i < text.size; i++) {
            hats_buffer_append_text(line, text.data[i] == '"' || text.data[i] == '\\' ? "\\" : "");
            hats_buffer_append_byte(line, text.data[i]);
        }
        hats_buffer_append_byte(line, '"');
        joint = ", ";
    }
}

enum {
    ATTRIBUTES,
    RULES,
    STAGES,
    REMARK_COUNT
};

static void add_check(void *lines, const hats_added_check *check) {
    hats_buffer *line = (hats_buffer *)lines + (check->is_rule ? RULES : STAGES);
    const char *heading = check->is_rule ? "Rules: " : "Third-party stages: ";
    hats_buffer_printf(line, "%s%s%s%s %s", line->size > 0 ? ", " : heading,
                       hats_view_text(check->name), check->is_rule ? "" : " ",
                       hats_view_text(check->version), check->outcome);
}

void hats_report_remarks(hats_buffer *out, const hats_result_view *result, int indent) {
    const char *log_remark = hats_log_remark(result), *heading = hats_attributes_heading(result);
    hats_buffer lines[REMARK_COUNT] = {{0}};
    if (log_remark != NULL) {
        put_line(out, indent, log_remark, (hats_bytes){0});
    }
    if (heading != NULL) {
        hats_buffer_append_text(&lines[ATTRIBUTES], heading);
        put_attributes(&lines[ATTRIBUTES], result->attributes);
    }
    hats_added_checks(result, add_check, lines);
    for (size_t i = 0; i < REMARK_COUNT; i++) {
        if (lines[i].size > 0) {
            put_line(out, indent, "", hats_buffer_bytes(&lines[i]));
        }
        out->failed |= lines[i].failed;
        hats_buffer_free(&lines[i]);
    }
}

void hats_report_row(hats_buffer *out, const json_t *json, bool in_colour) {
    const hats_result_view result = hats_result_view_of(json);
    put_status(out, result.verdict, in_colour);
    put_line(out, STATUS_WIDTH - (int)strlen(hats_verdicts[result.verdict].status), "",
             result.input);
    if (hats_verdict_is_error(result.verdict)) {
        put_line(out, STATUS_WIDTH, "", result.error);
    }
    put_one_of(out, "", result.failures, hats_first_cause(result.failures));
    if (json_array_size(result.failures) > 0 && result.log.size > 0) {
        put_line(out, STATUS_WIDTH, "its log is ", result.log);
    }
    if (hats_bytes_is(result.input, HATS_SERIES_INPUT)) { /* which cannot be verified alone */
        hats_report_run_warnings(out, result.warnings, in_colour);
    } else {
        put_one_of(out, "warning ", result.warnings, 0);
    }
    hats_report_remarks(out, &result, STATUS_WIDTH);
}

void hats_report_run_warnings(hats_buffer *out, const json_t *warnings, bool in_colour) {
    if (json_array_size(warnings) > 0) {
        hats_report_in_tone(out, HATS_TONE_OPEN, HATS_RUN_WARNINGS_HEADING, in_colour);
        hats_buffer_append_byte(out, '\n');
    }
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const hats_finding_view warning = hats_finding_at(warnings, i);
        hats_buffer_append_text(out, "  ");
        put_finding(out, &warning);
        hats_buffer_append_byte(out, '\n');
    }
}

static void put_counts(hats_buffer *out, const hats_summary_view *summary) {
    const int64_t *counts = summary->counts;
    const size_t warnings = json_array_size(summary->warnings);
    hats_buffer_printf(out,
                       "  %" PRId64 " input%s: %" PRId64 " verified, %" PRId64 " rejected, %" PRId64
                       " partial, %" PRId64 " error%s\n",
                       summary->inputs, summary->inputs == 1 ? "" : "s",
                       counts[HATS_VERDICT_VERIFIED],
                       counts[HATS_VERDICT_FAILED] + counts[HATS_VERDICT_CHAIN_BREAK],
                       counts[HATS_VERDICT_PARTIAL], counts[HATS_VERDICT_ERROR],
                       counts[HATS_VERDICT_ERROR] == 1 ? "" : "s");
    if (warnings > 0) {
        hats_buffer_printf(out, "  %-14s%zu about the run, listed above\n", "Warnings", warnings);
    }
}

static void put_notes(hats_buffer *out, const json_t *notes) {
    for (size_t i = 0; i < json_array_size(notes); i++) {
        put_line(out, 2, "- ", hats_string_bytes(json_array_get(notes, i)));
    }
}

void hats_report_summary(hats_buffer *out, const json_t *json, const json_t *shared_notes,
                         bool in_colour) {
    const hats_summary_view summary = hats_summary_view_of(json);
    hats_buffer_append_text(out, summary.inputs > 0 ? "\n" : "");
    hats_report_run_warnings(out, summary.warnings, in_colour);
    hats_buffer_append_text(out, json_array_size(summary.warnings) > 0 ? "\n" : "");
    put_status(out, summary.claimed, in_colour);
    put_counts(out, &summary);
    hats_buffer_printf(out, "  %-14s%" PRId64 "\n", "Nodes", summary.nodes);
    if (summary.is_shard) {
        hats_buffer_printf(
            out, "  %-14s%" PRId64 "/%" PRId64 "; the inputs of all shards number %" PRId64 "\n",
            "Shard", summary.shard_index, summary.shard_count, summary.all_inputs);
    }
    if (summary.logical_timestamp.size > 0) {
        put_line(out, 2, "Checked at    ", summary.logical_timestamp);
    }
    if (json_array_size(summary.not_checked) + json_array_size(shared_notes) > 0) {
        hats_buffer_append_text(out, "\nNot checked\n");
    }
    put_notes(out, summary.not_checked);
    put_notes(out, shared_notes);
}
