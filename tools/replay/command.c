#include "base/monotonic.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "cli/pipes.h"
#include "cli/progress.h"
#include "command_report.h"
#include "tools/report/command_show.h"

#include "base/heap.h"
#include "base/hex.h"
#include "compress/magic.h"
#include "result/view.h"

#include <stdlib.h>

/* Results are kept for this many different outcomes, which is all of them unless a stage is random.
 */
enum {
    MOST_ITERATIONS = 1000000,
    MOST_KEPT = 16
};

typedef struct {
    hats_session session;
    hats_input *input;
    const hats_pipeline *pipeline;
    hats_iteration *iterations;
    hats_result *kept[MOST_KEPT];
    size_t kept_count;
    uint8_t expected[HATS_HASH_SIZE];
    hats_difference difference;
    hats_varied varied;
    hats_replay replay;
} replaying;

static bool read_flags(replaying *r, const hats_arguments *arguments, hats_error *error) {
    const char *expected = hats_flag_value(arguments, "expect");
    uint64_t count = 1;
    if (!hats_flag_given(arguments, "at")) {
        return hats_fail(
            error, "a replay needs --at TIME, because the logical timestamp is part of the frame");
    }
    if (expected != NULL &&
        !hats_hex_decode(hats_bytes_of(expected), r->expected, HATS_HASH_SIZE)) {
        return hats_fail(error, "--expect takes a frame hash of 64 hex digits, not \"%s\"",
                         expected);
    }
    if (!hats_flag_number(arguments, "iterations", 1, MOST_ITERATIONS, &count, error)) {
        return false;
    }
    const bool varies = hats_flag_given(arguments, "vary");
    if (varies && !hats_variations_list(&r->varied.variations, error)) {
        return false;
    }
    if (count < r->varied.variations.count) {
        count = r->varied.variations.count;
        if (hats_flag_given(arguments, "iterations")) {
            hats_note("--vary needs %zu iterations, one for each variation", (size_t)count);
        }
    }
    if (count > 1 && !hats_check_flags_reopen(arguments, error)) {
        return false;
    }
    r->iterations = calloc((size_t)count, sizeof *r->iterations);
    r->replay = (hats_replay){.tally = {.iterations = r->iterations, .count = (size_t)count},
                              .expected = expected != NULL ? r->expected : NULL,
                              .varied = varies ? &r->varied : NULL};
    return r->iterations != NULL || hats_out_of_memory(error);
}

static const hats_result *kept_result(const replaying *r, const hats_iteration *outcome) {
    for (size_t i = 0; i < r->kept_count; i++) {
        if (memcmp(hats_result_run_digest(r->kept[i]), outcome->run_digest, HATS_HASH_SIZE) == 0) {
            return r->kept[i];
        }
    }
    return NULL;
}

static bool open_input(replaying *r, hats_error *error) {
    const hats_session *session = &r->session;
    hats_problem problem;
    hats_input_close(r->input);
    r->input = hats_context_open(session->context, hats_session_operand(session), &session->request,
                                 &problem);
    return r->input != NULL || hats_error_of_problem(error, &problem);
}

/* Only the loaded code is shared with the iterations before. A pipe's copy cannot be opened anew.
 */
static bool iterate(replaying *r, hats_iteration *outcome, hats_error *error) {
    if (hats_can_reopen(hats_session_operand(&r->session)) && !open_input(r, error)) {
        return false;
    }
    hats_result *result = hats_verify_input(r->pipeline, r->input, &r->session.request);
    const bool ok = hats_result_problem(result) == NULL ||
                    hats_error_of_problem(error, hats_result_problem(result));
    if (ok) {
        memcpy(outcome->frame_hash, hats_result_frame_hash(result), HATS_HASH_SIZE);
        memcpy(outcome->run_digest, hats_result_run_digest(result), HATS_HASH_SIZE);
    }
    if (ok && r->kept_count < MOST_KEPT && kept_result(r, outcome) == NULL) {
        r->kept[r->kept_count++] = result;
    } else {
        hats_result_free(result);
    }
    return ok;
}

static bool iterate_here(replaying *r, hats_error *error) {
    hats_progress progress = hats_progress_start("Replaying");
    const size_t count = r->replay.tally.count;
    hats_keep_freed_memory();
    if (count == 1) {
        r->session.request.progress = hats_progress_update;
        r->session.request.progress_context = &progress;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = iterate(r, &r->iterations[i], error);
        hats_progress_update(&progress, i + 1, count);
    }
    r->session.request.progress_context = NULL;
    hats_progress_clear(&progress);
    return ok;
}

static bool iterate_all(replaying *r, hats_error *error) {
    hats_replay_tally *tally = &r->replay.tally;
    r->session.request.flags = HATS_RUN_TRUST_OPTIONAL;
    if (!open_input(r, error)) {
        return false;
    }
    hats_problem problem;
    r->pipeline = hats_context_choose(r->session.context, r->input, &r->session.request, &problem);
    if (r->pipeline == NULL) {
        return hats_error_of_problem(error, &problem);
    }
    const int64_t start = hats_monotonic_ns();
    const bool ok = r->replay.varied != NULL ? hats_vary(&r->varied, &r->session, r->input,
                                                         r->iterations, tally->count, error)
                                             : iterate_here(r, error);
    r->replay.duration_ns = hats_monotonic_ns() - start;
    return ok && hats_replay_tally_iterations(tally, error);
}

/* Each of these two notes any difference, and gives the usual outcome's result and frame. */
static json_t *usual_here(replaying *r, hats_bytes *frame) {
    const hats_result *usual = kept_result(r, r->replay.tally.usual);
    usual = usual != NULL ? usual : r->kept[0];
    if (r->kept_count > 1) {
        hats_result_difference(usual, r->kept[usual == r->kept[0]], &r->difference);
        r->replay.difference = &r->difference;
    }
    frame->data = hats_result_frame(usual, &frame->size);
    return hats_result_value(usual);
}

static json_t *usual_of_variations(replaying *r, hats_bytes *frame) {
    const hats_varied *varied = &r->varied;
    hats_replay_tally_against_first(&r->replay.tally);
    if (varied->divergent.result != NULL) {
        r->difference = hats_trial_difference(varied->baseline.result, varied->divergent.result);
        r->replay.difference = &r->difference;
    }
    *frame = hats_buffer_bytes(&varied->baseline.frame);
    return json_incref(varied->baseline.result);
}

static int32_t exit_code_of(const hats_replay *replay) {
    if (replay->difference != NULL) {
        return HATS_EXIT_FAULT;
    }
    if (replay->expected != NULL) {
        return hats_replay_is_as_expected(replay) ? HATS_EXIT_VERIFIED : HATS_EXIT_REJECTED;
    }
    return (int32_t)hats_result_view_of(replay->result).exit_code;
}

/* A frame has no mark of its own. It is told from keys, bundles and logs, packed or not. */
static bool may_be_frame(hats_bytes start) {
    return memchr(start.data, 0, start.size) != NULL &&
           hats_compression_of(start) == HATS_COMPRESSION_NONE;
}

static const hats_output_kind frame_output = {"a frame", may_be_frame};

static bool conclude(replaying *r, int32_t *exit_code, hats_error *error) {
    const hats_arguments *arguments = r->session.arguments;
    const char *frame_path = hats_flag_value(arguments, "frame-out");
    hats_replay *replay = &r->replay;
    hats_bytes frame = {NULL, 0};
    json_t *result = (replay->varied != NULL ? usual_of_variations : usual_here)(r, &frame);
    replay->result = result;
    *exit_code = exit_code_of(replay);
    const bool ok =
        (result != NULL || hats_out_of_memory(error)) &&
        (frame_path == NULL ||
         hats_write_output_file(arguments, frame_path, &frame_output, frame, error)) &&
        (hats_flag_is(arguments, "format", "json") ? hats_replay_print_json(replay, error)
                                                   : hats_replay_print_text(replay, error));
    json_decref(result);
    return ok;
}

static int32_t replay(const hats_arguments *arguments) {
    replaying r = {0};
    hats_error error;
    int32_t exit_code = HATS_EXIT_FAULT;
    if (!read_flags(&r, arguments, &error) || !hats_session_open(&r.session, arguments, &error) ||
        !iterate_all(&r, &error) || !conclude(&r, &exit_code, &error)) {
        exit_code = hats_show_error(arguments, &error);
    }
    for (size_t i = 0; i < r.kept_count; i++) {
        hats_result_free(r.kept[i]);
    }
    hats_varied_free(&r.varied);
    free(r.iterations);
    hats_input_close(r.input);
    hats_session_close(&r.session);
    return exit_code;
}

const hats_command hats_command_replay = {
    .name = "replay",
    .summary = "Run the verifier again and again, and show that it gives the same bytes",
    .operands = "--at TIME BUNDLE",
    .max_operands = 1,
    .description =
        "Every iteration reopens the file and runs fresh instances of the stages. A replay tests "
        "the verifier, "
        "not the signer: trust is applied only if --key, --signer or --trust is given.\n\n"
        "With --vary each iteration is a fresh process, under another time zone, locale, batch "
        "size, thread count, filling of the heap or CPU back end, and the report names the "
        "variations that change the result. Each variation is run at least once.\n\n"
        "The exit code is 4 if the iterations differ, and otherwise that of the verdict.",
    .flags =
        (const hats_flag[]){
            {.name = "iterations",
             .value_name = "N",
             .letter = 'n',
             .help = "how many times to run (default 1)"},
            {.name = "vary", .help = "run each iteration in a fresh process, under a variation"},
            {.name = "expect",
             .value_name = "HASH",
             .help = "exit 0 if this is the frame hash and 1 if not, whatever the verdict"},
            {.name = "frame-out", .value_name = "FILE", .help = "save the frame's bytes"},
            {.name = "format",
             .value_name = "text|json",
             .help = "how to print the report (default text)"},
            {.more = hats_run_flags},
            {0},
        },
    .examples =
        (const char *const[]){"hats replay --at 2026-05-15T14:30:00Z --iterations 100 bundle.json",
                              "hats replay --at 2026-05-15T14:30:00Z --vary bundle.json", NULL},
    .run = replay,
    .show_error = hats_show_error_result,
};
