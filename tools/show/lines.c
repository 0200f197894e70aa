/* The public functions: finding the inputs, verifying one, and handing on what its walk selects. */
#include "walk.h"

#include "export/export.h"
#include "host/client/problem.h"
#include "tools/report/scope.h"

#include <stdlib.h>
#include <sys/stat.h>

struct hats_lines {
    hats_request request;
    hats_context *context;
    hats_pipeline *trail_pipeline;
    bool is_log;
    hats_arena arena;
    hats_zip_cache zips;
    hats_scope scope;
    const char *path;
    hats_names inputs;

    hats_result *result;
    hats_line_walk *walk; /* NULL if the input has no lines to give, for the reason in `error` */
    hats_line_selection selection;
    bool has_failed;
    hats_error error;
};

/* Where no trail is found, verifying the path itself says why. */
static bool find_inputs(hats_lines *lines, hats_error *error) {
    struct stat file;
    if (strcmp(lines->path, "-") == 0) {
        return hats_fail(error, "lines are read twice, so they cannot come from standard input; "
                                "name a trail's directory, an export or a log");
    }
    lines->is_log =
        stat(lines->path, &file) == 0 && S_ISREG(file.st_mode) && !hats_is_export(lines->path);
    const bool is_listed =
        lines->is_log ||
        hats_export_trails(lines->path, &lines->zips, &lines->arena, &lines->inputs, error);
    if (!is_listed || lines->inputs.count == 0) {
        lines->inputs = (hats_names){&lines->path, 1};
    }
    return is_listed || !error->is_fault;
}

static bool prepare(hats_lines *lines, const char *path, const hats_request *request,
                    hats_error *error) {
    hats_problem problem;
    if (!hats_request_check(request, &problem) ||
        (lines->context = hats_context_new(&problem)) == NULL) {
        return hats_error_of_problem(error, &problem);
    }
    memcpy(&lines->request, request,
           request->size < sizeof *request ? request->size : sizeof *request);
    lines->request.size = sizeof *request;
    lines->path = hats_arena_text(&lines->arena, path);
    if (lines->path == NULL) {
        return hats_out_of_memory(error);
    }
    if (!hats_scope_of_request(&lines->request, &lines->arena, &lines->scope, error) ||
        !find_inputs(lines, error)) {
        return false;
    }
    if (request->size > offsetof(hats_request, pipeline) && request->pipeline != NULL) {
        return hats_fail(error, "lines are verified by the shipped stages; name no pipeline");
    }
    if (!lines->is_log) {
        lines->request.pipeline = lines->trail_pipeline = hats_pipeline_load("trail", &problem);
    }
    return lines->is_log || lines->trail_pipeline != NULL || hats_error_of_problem(error, &problem);
}

hats_lines *hats_lines_open(const char *path, const hats_request *request, hats_problem *problem) {
    hats_error error;
    hats_lines *lines = malloc(sizeof *lines);
    if (lines != NULL) {
        *lines = (hats_lines){.zips = HATS_ZIP_CACHE_EMPTY, .has_failed = true};
        (void)hats_fail(&lines->error, "no input has been verified yet");
    }
    if (lines == NULL ? hats_out_of_memory(&error) : prepare(lines, path, request, &error)) {
        return lines;
    }
    hats_problem_from(problem, &error);
    hats_lines_close(lines);
    return NULL;
}

static void close_input(hats_lines *lines) {
    if (lines->walk != NULL) {
        lines->walk->close(lines->walk);
    }
    hats_result_free(lines->result);
    hats_selection_free(&lines->selection);
    lines->walk = NULL;
    lines->result = NULL;
    lines->has_failed = true;
}

void hats_lines_close(hats_lines *lines) {
    if (lines != NULL) {
        close_input(lines);
        hats_zip_cache_free(&lines->zips);
        hats_arena_free(&lines->arena);
        hats_pipeline_free(lines->trail_pipeline);
        hats_context_free(lines->context);
        free(lines);
    }
}

const char *hats_lines_input(const hats_lines *lines, size_t index) {
    return index < lines->inputs.count ? lines->inputs.items[index] : NULL;
}

static hats_line_walk *open_walk(hats_lines *lines) {
    const hats_problem *problem = hats_result_problem(lines->result);
    if (problem != NULL) {
        (void)hats_error_of_problem(&lines->error, problem);
        return NULL;
    }
    return lines->is_log
               ? hats_log_walk_open(lines->result, &lines->error)
               : hats_trail_walk_open(lines->result, &lines->scope, &lines->zips, &lines->error);
}

const hats_result *hats_lines_verify(hats_lines *lines, size_t index) {
    close_input(lines);
    const char *path = hats_lines_input(lines, index);
    if (path != NULL) {
        lines->result = hats_context_verify(lines->context, path, &lines->request);
    } else {
        (void)hats_fail(&lines->error, "%s has no input %zu", lines->path, index);
        lines->result = hats_result_of_error(&lines->error);
    }
    lines->walk = open_walk(lines);
    (void)hats_lines_select(lines, &(hats_lines_query){.size = sizeof(hats_lines_query)}, NULL);
    return lines->result;
}

bool hats_lines_select(hats_lines *lines, const hats_lines_query *query, hats_problem *problem) {
    hats_line_walk *walk = lines->walk;
    if (walk != NULL) {
        hats_lines_query whole = {0};
        memcpy(&whole, query, query->size < sizeof whole ? query->size : sizeof whole);
        walk->selection = &lines->selection;
        walk->has_ended = false;
        lines->has_failed = !hats_selection_start(walk->selection, &whole,
                                                  lines->request.logical_time, &lines->error) ||
                            !walk->rewind(walk, &lines->error);
    }
    if (lines->has_failed) {
        hats_problem_from(problem, &lines->error);
    }
    return !lines->has_failed;
}

uint32_t hats_lines_next(hats_lines *lines, hats_line *line, hats_problem *problem) {
    hats_line whole;
    if (!lines->has_failed && hats_selection_take(&lines->selection, &whole)) {
        whole.size = line->size < sizeof whole ? line->size : (uint32_t)sizeof whole;
        memcpy(line, &whole, whole.size);
        return HATS_LINES_GOT;
    }
    if (!lines->has_failed && lines->walk->has_ended) {
        return HATS_LINES_END;
    }
    lines->has_failed = lines->has_failed || !lines->walk->step(lines->walk, &lines->error);
    if (lines->has_failed) {
        hats_problem_from(problem, &lines->error);
        return HATS_LINES_FAILED;
    }
    return HATS_LINES_BUSY;
}

uint64_t hats_lines_left_out(const hats_lines *lines) {
    return lines->selection.left_out;
}
