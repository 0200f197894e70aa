/* hats show: prints what libhats-lines gives, and then what the verdict was. */
#include "cli/output.h"
#include "cli/session.h"
#include "line_format.h"

#include "export/export.h"
#include "tools/report/cause.h"
#include "tools/report/scope.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

HATS_MODULE_EXPORT hats_command_main hats_show_main;

enum {
    MOST_FINDINGS_TOLD = 5,
    OUTPUT_AT_ONCE = 256 * 1024,
};

typedef enum {
    AS_BYTES,
    FOR_TERMINAL,
    AS_JSON
} style;

typedef struct {
    hats_session session;
    hats_lines *lines;
    style style;
    bool has_many_inputs;
    const char *input;
    hats_buffer out;

    /* If the last thing written has no LF: its source, and how much had been left out by then. */
    bool is_mid_line;
    hats_buffer open_source;
    uint64_t left_out;

    hats_arena arena;
    hats_zip_cache zips;
    hats_scope scope;
    hats_buffer last_explanation;
} job;

static bool write_out(job *work, hats_error *error) {
    const bool ok = hats_print_buffer(&work->out, error);
    hats_buffer_truncate(&work->out, 0);
    return ok;
}

/* One source's bytes stay exact. But a line of another, or from after a segment that was left out,
 * must not seem to continue them. */
static void append_bytes(job *work, const hats_line *line) {
    const hats_bytes source = {line->source, line->source_size};
    if (work->is_mid_line && (work->left_out != hats_lines_left_out(work->lines) ||
                              !hats_bytes_equal(source, hats_buffer_bytes(&work->open_source)))) {
        hats_buffer_append_byte(&work->out, '\n');
    }
    hats_buffer_append(&work->out, line->text, line->text_size);
    work->is_mid_line = (line->flags & HATS_LINE_UNFINISHED) != 0;
    if (work->is_mid_line) {
        hats_buffer_free(&work->open_source);
        hats_buffer_append(&work->open_source, source.data, source.size);
        work->left_out = hats_lines_left_out(work->lines);
    } else {
        hats_buffer_append_byte(&work->out, '\n');
    }
}

static bool show_lines(job *work, hats_error *error) {
    hats_line line = {.size = sizeof line};
    hats_problem problem;
    uint32_t step = HATS_LINES_BUSY;
    while (step <= HATS_LINES_BUSY && !ferror(stdout)) {
        step = hats_lines_next(work->lines, &line, &problem);
        if (step != HATS_LINES_GOT) {
            continue;
        }
        if (work->style == AS_JSON) {
            hats_line_as_json(&work->out, &line, work->has_many_inputs ? work->input : NULL);
        } else if (work->style == FOR_TERMINAL) {
            hats_line_for_terminal(&work->out, &line);
        } else {
            append_bytes(work, &line);
        }
        if (work->out.size >= OUTPUT_AT_ONCE && !write_out(work, error)) {
            return false;
        }
    }
    return write_out(work, error) &&
           (step != HATS_LINES_FAILED || hats_error_of_problem(error, &problem));
}

static void tell_finding(const json_t *findings, size_t index) {
    const hats_finding_view finding = hats_finding_at(findings, index);
    hats_buffer place = {0};
    hats_finding_place(&place, &finding);
    hats_note("%s%s%s: %s", hats_view_text(finding.code), place.size > 0 ? " at " : "",
              hats_buffer_text(&place), hats_view_text(finding.message));
    hats_buffer_free(&place);
}

static bool tell_verdict(const job *work, const hats_result *result, hats_error *error) {
    json_t *value = hats_result_value(result);
    if (value == NULL) {
        return hats_out_of_memory(error);
    }
    const hats_result_view view = hats_result_view_of(value);
    const json_t *const lists[] = {view.failures, view.warnings};
    size_t untold = 0;
    for (size_t list = 0; list < HATS_COUNT(lists); list++) {
        for (size_t i = 0, told = 0; i < json_array_size(lists[list]); i++) {
            if (hats_bytes_is(hats_finding_at(lists[list], i).code, "TRAIL_GAP")) {
                continue; /* every restart leaves one, and it changes no line */
            }
            if (told++ < MOST_FINDINGS_TOLD) {
                tell_finding(lists[list], i);
            } else {
                untold++;
            }
        }
    }
    if (untold > 0) {
        hats_note("and %zu more; `hats verify --format json` lists them", untold);
    }
    const uint64_t left_out = hats_lines_left_out(work->lines);
    if (left_out > 0 && view.is_trail) {
        hats_note("nothing was printed from %" PRIu64 " segment%s that failed", left_out,
                  left_out == 1 ? "" : "s");
    } else if (left_out > 0) {
        hats_note("nothing was printed, since the log was not verified");
    }
    if (view.verdict != HATS_VERDICT_VERIFIED) {
        hats_note("%s %s: %s", hats_view_text(view.status), work->input,
                  hats_verdicts[view.verdict].meaning);
    }
    json_decref(value);
    return true;
}

/* Trails of one export come one after another, and it is told once. */
static bool tell_scope(job *work, hats_error *error) {
    hats_buffer sentence = {0};
    const bool ok = hats_export_explain(&sentence, work->input, &work->zips, &work->scope, error);
    if (ok && sentence.size > 0 &&
        !hats_bytes_equal(hats_buffer_bytes(&sentence),
                          hats_buffer_bytes(&work->last_explanation))) {
        hats_note("%s", hats_buffer_text(&sentence));
    }
    hats_buffer_free(&work->last_explanation);
    work->last_explanation = sentence;
    return ok;
}

static int32_t show_input(job *work, size_t index) {
    hats_error error;
    if (work->has_many_inputs) {
        (void)fflush(stdout);
        hats_note("the lines of %s", work->input);
    }
    work->left_out = UINT64_MAX; /* so that it continues no line of the trail before */
    const hats_result *result = hats_lines_verify(work->lines, index);
    const bool ok =
        show_lines(work, &error) && tell_verdict(work, result, &error) && tell_scope(work, &error);
    return ok ? hats_result_exit_code(result) : hats_complain(&error);
}

static bool prepare(job *work, const hats_arguments *arguments, hats_error *error) {
    hats_problem problem;
    if (!hats_session_open(&work->session, arguments, error) ||
        !hats_scope_of_request(&work->session.request, &work->arena, &work->scope, error)) {
        return false;
    }
    work->lines = hats_lines_open(arguments->operands[0], &work->session.request, &problem);
    if (work->lines == NULL) {
        return hats_error_of_problem(error, &problem);
    }
    work->has_many_inputs = hats_lines_input(work->lines, 1) != NULL;
    work->style = isatty(STDOUT_FILENO) ? FOR_TERMINAL : AS_BYTES;
    work->style = hats_flag_is(arguments, "format", "jsonl") ? AS_JSON : work->style;
    return true;
}

int32_t hats_show_main(const hats_arguments *arguments) {
    job work = {.zips = HATS_ZIP_CACHE_EMPTY};
    hats_error error;
    (void)signal(SIGPIPE, SIG_DFL); /* so that `hats show | head` ends quietly, and not with 0 */
    const bool ok = prepare(&work, arguments, &error);
    int32_t exit_code = ok ? HATS_EXIT_VERIFIED : hats_complain(&error);
    for (size_t i = 0;
         ok && !ferror(stdout) && (work.input = hats_lines_input(work.lines, i)) != NULL; i++) {
        exit_code = hats_worse_exit_code(exit_code, show_input(&work, i));
    }
    hats_lines_close(work.lines);
    hats_buffer_free(&work.out);
    hats_buffer_free(&work.open_source);
    hats_buffer_free(&work.last_explanation);
    hats_zip_cache_free(&work.zips);
    hats_arena_free(&work.arena);
    hats_session_close(&work.session);
    return exit_code;
}
