#include "command_report.h"

#include "cli/output.h"

#include "base/hex.h"
#include "result/members.h"
#include "tools/report/cause.h"

#include <inttypes.h>

enum {
    SHOWN_AT_START = 3,
    NS_PER_MS = 1000000
};

bool hats_replay_is_as_expected(const hats_replay *replay) {
    return memcmp(replay->expected, replay->tally.usual->frame_hash, HATS_HASH_SIZE) == 0;
}

static bool is_divergent(const hats_replay_tally *tally, size_t index) {
    return !hats_iterations_agree(&tally->iterations[index], tally->usual);
}

static const char *status_of(const hats_replay *replay) {
    return replay->tally.matches == replay->tally.count ? "DETERMINISTIC" : "NON_DETERMINISTIC";
}

static void print_iterations(const hats_replay_tally *tally) {
    hats_print_line("Running %zu iterations...", tally->count);
    for (size_t i = 0; i < tally->count; i++) {
        if (i < SHOWN_AT_START || i + 1 == tally->count) {
            hats_print_line("  Iteration %zu: frame_hash = %s", i + 1,
                            hats_hex32(tally->iterations[i].frame_hash).text);
        } else if (i == SHOWN_AT_START) {
            hats_print_line("  ...");
        }
    }
}

static void describe_verdict(hats_buffer *out, const json_t *json) {
    const hats_result_view result = hats_result_view_of(json);
    const hats_finding_view cause = hats_cause_of(result.failures);
    if (result.verdict != HATS_VERDICT_VERIFIED) {
        hats_buffer_printf(out, "%s: %s%s", hats_view_text(result.status),
                           hats_view_text(cause.code), cause.record_kind.size > 0 ? " at " : "");
        hats_finding_place(out, &cause);
        hats_buffer_printf(out, "%s (use hats verify)",
                           result.trust_checked ? "" : "; signer and completeness not checked");
    } else if (!result.trust_checked) {
        hats_buffer_append_text(out,
                                "intact; signer and completeness not checked (use hats verify)");
    } else if (result.answers[HATS_VIEW_TRUSTED].tone != HATS_TONE_GOOD) {
        hats_buffer_append_text(out, "VERIFIED: the signer is not established (use hats verify)");
    } else if (result.answers[HATS_VIEW_COMPLETE].tone == HATS_TONE_GOOD) {
        hats_buffer_append_text(out, "VERIFIED: intact, complete and trusted");
    } else {
        hats_buffer_append_text(
            out, "VERIFIED: intact and trusted; completeness not shown (use hats verify)");
    }
}

static void describe_difference(hats_buffer *out, const hats_difference *difference) {
    if (difference->stage == NULL) {
        hats_buffer_append_text(out, "the input, which changed between iterations");
        return;
    }
    hats_buffer_printf(out, "stage %s", difference->stage);
    if (difference->kind != NULL) {
        hats_buffer_printf(out, ", %s", difference->kind);
    }
    if (difference->id != HATS_NO_ID) {
        hats_buffer_printf(out, " %" PRIu64, difference->id);
    }
}

static const char *what_differs(const hats_replay_tally *tally) {
    bool digests_differ = false;
    for (size_t i = 0; i < tally->count; i++) {
        digests_differ |=
            memcmp(tally->iterations[i].run_digest, tally->usual->run_digest, HATS_HASH_SIZE) != 0;
    }
    return tally->unique_frames > 1 ? "frame hashes"
           : digests_differ         ? "run digests"
                                    : "facts or messages";
}

/* The error that a variation brought, or NULL. */
static const char *error_of_variation(const hats_varied *varied) {
    return (const char *)hats_result_view_of(varied->divergent.result).error.data;
}

static void print_variations(const hats_varied *varied, hats_buffer *line) {
    const hats_variations *variations = &varied->variations;
    hats_buffer_truncate(line, 0);
    if (varied->divergent.result != NULL) {
        hats_variations_blame(variations, varied->has_changed, line);
        hats_print_line("  Changed by: %s", hats_buffer_text(line));
        return;
    }
    for (size_t i = HATS_CONTROL + 1; i < variations->count; i++) {
        hats_buffer_printf(line, "%s%s", line->size > 0 ? ", " : "", variations->items[i].name);
    }
    hats_print_line("  Unchanged by: %s", hats_buffer_text(line));
}

static void print_divergence(const hats_replay *replay, hats_buffer *line) {
    const hats_replay_tally *tally = &replay->tally;
    for (size_t i = 0; i < tally->count; i++) {
        if (is_divergent(tally, i)) {
            hats_buffer_printf(line, "%s%zu", line->size > 0 ? ", " : "", i + 1);
        }
    }
    hats_print_line("  Divergent iterations: [%s]", hats_buffer_text(line));
    hats_print_line(
        "ERROR: Verifier is non-deterministic. %zu of %zu iterations produced different %s. "
        "This implementation is non-conformant.",
        tally->count - tally->matches, tally->count, what_differs(tally));
    hats_buffer_truncate(line, 0);
    if (replay->varied != NULL && error_of_variation(replay->varied) != NULL) {
        hats_buffer_append_text(line, error_of_variation(replay->varied));
    } else {
        describe_difference(line, replay->difference);
    }
    hats_print_line("  First difference: %s", hats_buffer_text(line));
}

static const char *or_none(const char *text) {
    return text[0] != '\0' ? text : "none";
}

bool hats_replay_print_text(const hats_replay *replay, hats_error *error) {
    const hats_replay_tally *tally = &replay->tally;
    const size_t rate = tally->matches * 1000 / tally->count; /* rounded down: 100.0 means all */
    const int64_t each = replay->duration_ns / (int64_t)tally->count / (NS_PER_MS / 100);
    const hats_result_view result = hats_result_view_of(replay->result);
    hats_print_line("HATS Replay Engine v%s", hats_version());
    hats_print_line("Bundle: %s", or_none(hats_view_text(result.bundle_id)));
    hats_print_line("Logical timestamp: %s", hats_view_text(result.logical_timestamp));
    print_iterations(tally);
    hats_print_line("Result: %s", status_of(replay));
    hats_print_line("  Iterations: %zu", tally->count);
    hats_print_line("  Unique hashes: %zu", tally->unique_frames);
    hats_print_line("  Match rate: %zu.%zu%%", rate / 10, rate % 10);
    hats_print_line("  Frame hash: %s", hats_hex32(tally->usual->frame_hash).text);
    hats_print_line("  Duration: %" PRId64 "ms (%" PRId64 ".%02" PRId64 "ms/iteration)",
                    (replay->duration_ns + NS_PER_MS / 2) / NS_PER_MS, each / 100, each % 100);
    hats_buffer line = {0};
    if (replay->difference != NULL) {
        print_divergence(replay, &line);
    } else {
        describe_verdict(&line, replay->result);
        hats_print_line("  Content hash: %s", or_none(hats_view_text(result.content_hash)));
        hats_print_line("  Verdict: %s", hats_buffer_text(&line));
    }
    if (replay->varied != NULL) {
        print_variations(replay->varied, &line);
    }
    if (replay->expected != NULL) {
        hats_print_line("  Expected: %s (%s)", hats_hex32(replay->expected).text,
                        hats_replay_is_as_expected(replay) ? "matches" : "DIFFERS");
    }
    const bool ok = !line.failed || hats_out_of_memory(error);
    hats_buffer_free(&line);
    return ok;
}

static json_t *divergent_iterations(const hats_replay_tally *tally) {
    json_t *numbers = json_array();
    for (size_t i = 0; i < tally->count; i++) {
        if (is_divergent(tally, i) &&
            json_array_append_new(numbers, json_integer((json_int_t)i + 1)) != 0) {
            json_decref(numbers);
            return NULL;
        }
    }
    return numbers;
}

static json_t *difference_as_json(const hats_difference *difference) {
    if (difference == NULL) {
        return json_null();
    }
    return json_pack(
        "{s:s?, s:s?, s:o}", "stage", difference->stage, "record_kind", difference->kind, "node_id",
        difference->id != HATS_NO_ID ? json_integer((json_int_t)difference->id) : json_null());
}

static json_t *variations_as_json(const hats_varied *varied) {
    json_t *list = json_array();
    for (size_t i = 0; i < varied->variations.count; i++) {
        json_t *item = json_pack("{s:s, s:b}", "name", varied->variations.items[i].name, "changed",
                                 varied->has_changed[i]);
        if (json_array_append_new(list, item) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static bool add_variations(json_t *report, const hats_varied *varied) {
    return json_object_set_new(report, "variations", variations_as_json(varied)) == 0 &&
           json_object_set_new(report, "variation_error",
                               json_pack("s?", error_of_variation(varied))) == 0;
}

bool hats_replay_print_json(const hats_replay *replay, hats_error *error) {
    const hats_replay_tally *tally = &replay->tally;
    const json_t *result = replay->result;
    const int64_t total_us = replay->duration_ns / 1000;
    const int64_t each_us = total_us / (int64_t)tally->count;
    json_t *report = json_pack(
        "{s:s, s:O, s:O, s:I, s:I, s:s, s:f, s:f, s:f, s:O, s:O, s:O, s:o, s:O, s:s, s:o, s:o}",
        "status", status_of(replay), "bundle_id", json_object_get(result, HATS_RESULT_BUNDLE_ID),
        "logical_timestamp", json_object_get(result, HATS_RESULT_LOGICAL_TIMESTAMP), "iterations",
        (json_int_t)tally->count, "unique_frame_hashes", (json_int_t)tally->unique_frames,
        "frame_hash", hats_hex32(tally->usual->frame_hash).text, "match_rate",
        (double)tally->matches / (double)tally->count, "per_iteration_ms", (double)each_us / 1000,
        "total_duration_ms", (double)total_us / 1000, "frame_result",
        json_object_get(result, HATS_RESULT_FRAME_RESULT), "content_hash",
        json_object_get(result, HATS_RESULT_CONTENT_HASH), "trust_checked",
        json_object_get(result, HATS_RESULT_TRUST_CHECKED), "divergent_iterations",
        divergent_iterations(tally), "verdict", json_object_get(result, HATS_RESULT_STATUS),
        "run_digest", hats_hex32(tally->usual->run_digest).text, "first_difference",
        difference_as_json(replay->difference), "matches_expected",
        replay->expected != NULL ? json_boolean(hats_replay_is_as_expected(replay)) : json_null());
    const bool ok = (replay->varied == NULL || add_variations(report, replay->varied) ||
                     hats_out_of_memory(error)) &&
                    hats_print_json(report, error);
    json_decref(report);
    return ok;
}
