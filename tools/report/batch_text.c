#include "batch_text.h"

#include "base/escape.h"
#include "cause.h"
#include "json/access.h"

#include <inttypes.h>

enum {
    STATUS_WIDTH = 13
};

static void put(hats_buffer *out, const char *text) {
    hats_escape_terminal(out, hats_bytes_of(text != NULL ? text : ""));
}

static void put_status(hats_buffer *out, const json_t *of, bool in_colour) {
    const char *colour =
        hats_member_is(of, "status", "VERIFIED")                                           ? "32"
        : hats_member_is(of, "status", "PARTIAL") || hats_member_is(of, "status", "EMPTY") ? "33"
                                                                                           : "31";
    if (in_colour) {
        hats_buffer_printf(out, "\033[1;%sm", colour);
    }
    put(out, hats_member_text(of, "status"));
    hats_buffer_append_text(out, in_colour ? "\033[0m" : "");
}

static void put_finding(hats_buffer *out, const char *prefix, const json_t *findings,
                        size_t index) {
    const json_t *finding = json_array_get(findings, index);
    if (finding == NULL) {
        return;
    }
    hats_buffer place = {0};
    hats_finding_place(&place, finding);
    hats_buffer_printf(out, "%*s%s", STATUS_WIDTH, "", prefix);
    put(out, hats_member_text(finding, "error_code"));
    put(out, place.size > 0 ? " at " : "");
    put(out, hats_buffer_text(&place));
    put(out, ": ");
    put(out, hats_member_text(finding, "message"));
    if (json_array_size(findings) > 1) {
        hats_buffer_printf(out, " (and %zu more)", json_array_size(findings) - 1);
    }
    hats_buffer_append_byte(out, '\n');
    out->failed |= place.failed;
    hats_buffer_free(&place);
}

void hats_report_row(hats_buffer *out, const json_t *result, bool in_colour) {
    const json_t *failures = json_object_get(result, "failures");
    const size_t width = strlen(hats_member_text(result, "status"));
    put_status(out, result, in_colour);
    hats_buffer_printf(out, "%*s", width < STATUS_WIDTH ? (int)(STATUS_WIDTH - width) : 1, "");
    put(out, hats_member_text(result, "input"));
    hats_buffer_append_byte(out, '\n');
    if (hats_member_is(result, "status", "ERROR")) {
        hats_buffer_printf(out, "%*s", STATUS_WIDTH, "");
        put(out, hats_member_text(result, "error"));
        hats_buffer_append_byte(out, '\n');
    }
    put_finding(out, "", failures, hats_first_cause(failures));
    if (json_array_size(failures) > 0 && hats_member_text(result, "log")[0] != '\0') {
        hats_buffer_printf(out, "%*sits log is ", STATUS_WIDTH, "");
        put(out, hats_member_text(result, "log"));
        hats_buffer_append_byte(out, '\n');
    }
    put_finding(out, "warning ", json_object_get(result, "warnings"), 0);
}

static void put_counts(hats_buffer *out, const json_t *summary) {
    const json_t *counts = json_object_get(summary, "counts");
    const int64_t inputs = hats_member_number(summary, "inputs");
    const int64_t errors = hats_member_number(counts, "ERROR");
    hats_buffer_printf(out,
                       "  %" PRId64 " input%s: %" PRId64 " verified, %" PRId64 " rejected, %" PRId64
                       " partial, %" PRId64 " error%s\n",
                       inputs, inputs == 1 ? "" : "s", hats_member_number(counts, "VERIFIED"),
                       hats_member_number(counts, "FAILED") +
                           hats_member_number(counts, "CHAIN_BREAK"),
                       hats_member_number(counts, "PARTIAL"), errors, errors == 1 ? "" : "s");
}

static void put_notes(hats_buffer *out, const json_t *notes) {
    for (size_t i = 0; i < json_array_size(notes); i++) {
        put(out, "  - ");
        put(out, json_string_value(json_array_get(notes, i)));
        hats_buffer_append_byte(out, '\n');
    }
}

void hats_report_summary(hats_buffer *out, const json_t *summary, const json_t *shared_notes,
                         bool in_colour) {
    const json_t *shard = json_object_get(summary, "shard");
    const json_t *notes = json_object_get(summary, "not_checked");
    hats_buffer_append_text(out, hats_member_number(summary, "inputs") > 0 ? "\n" : "");
    put_status(out, summary, in_colour);
    put_counts(out, summary);
    hats_buffer_printf(out, "  %-14s%" PRId64 "\n", "Nodes", hats_member_number(summary, "nodes"));
    if (json_is_object(shard)) {
        hats_buffer_printf(
            out, "  %-14s%" PRId64 "/%" PRId64 "; the inputs of all shards number %" PRId64 "\n",
            "Shard", hats_member_number(shard, "index"), hats_member_number(shard, "count"),
            hats_member_number(summary, "all_inputs"));
    }
    if (hats_member_text(summary, "logical_timestamp")[0] != '\0') {
        hats_buffer_printf(out, "  %-14s", "Checked at");
        put(out, hats_member_text(summary, "logical_timestamp"));
        hats_buffer_append_byte(out, '\n');
    }
    if (json_array_size(notes) + json_array_size(shared_notes) > 0) {
        hats_buffer_append_text(out, "\nNot checked\n");
    }
    put_notes(out, notes);
    put_notes(out, shared_notes);
}
