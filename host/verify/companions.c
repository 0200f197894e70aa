/* Finds the files that go with an input by its name, as the stages' options ask, and runs. */
#include "verify.h"

#include "base/name.h"
#include "host/client/problem.h"
#include "host/result/result.h"
#include "host/run/input.h"

#include <sys/stat.h>
#include <unistd.h>

bool hats_find_beside(const hats_request *request, const char *path, const char *suffix,
                      bool may_be_packed, hats_buffer *found) {
    const bool is_in_memory = hats_file_in_memory(request, path) != NULL;
    hats_companion_name tried;
    for (size_t i = 0; hats_companion_name_at(path, may_be_packed, i, &tried); i++) {
        hats_buffer_truncate(found, 0);
        hats_buffer_printf(found, "%.*s%s%s", tried.stem_size, path, suffix, tried.ending);
        const char *name = hats_buffer_text(found);
        if (hats_file_in_memory(request, name) != NULL ||
            (!is_in_memory && access(name, F_OK) == 0)) {
            return !found->failed;
        }
    }
    return false;
}

typedef struct {
    const hats_pipeline *pipeline;
    const hats_input *input;
    const hats_request *request;
    hats_arena arena;
    hats_buffer arguments; /* hats_argument */
    bool has_log;
    const char *found_log;
} search;

static void add(search *s, const char *name, const char *value) {
    hats_buffer_append(&s->arguments, &(hats_argument){name, value}, sizeof(hats_argument));
}

/* Takes over `path`, and returns what was added. */
static const char *add_found(search *s, const char *name, hats_buffer *path) {
    const char *kept = hats_arena_text(&s->arena, hats_buffer_text(path));
    add(s, name, kept);
    s->arguments.failed |= path->failed || kept == NULL;
    hats_buffer_free(path);
    return kept;
}

static bool is_directory(const hats_request *request, const char *path) {
    struct stat file;
    return hats_file_in_memory(request, path) == NULL && stat(path, &file) == 0 &&
           S_ISDIR(file.st_mode);
}

static bool add_given(search *s, const hats_argument *given, hats_error *error) {
    const bool is_log = given->value != NULL &&
                        hats_find_option(s->pipeline, given->name, HATS_PARAMETER_LOG) != NULL;
    s->has_log |= is_log;
    if (!is_log || !is_directory(s->request, given->value)) {
        add(s, given->name, given->value);
        return true;
    }
    hats_buffer log = {0};
    if (!hats_find_log(given->name, given->value, s->input->name, &log, error)) {
        hats_buffer_free(&log);
        return false;
    }
    s->found_log = add_found(s, given->name, &log);
    return true;
}

static bool add_named_log(search *s, hats_error *error) {
    const hats_parameter *option = hats_find_option(s->pipeline, NULL, HATS_PARAMETER_LOG);
    if (option == NULL) {
        return hats_fail(
            error, "%s: the file beside it, %s, is no bundle of a log; name the evidence itself",
            s->input->log, s->input->name);
    }
    add(s, option->name, s->input->log);
    s->has_log = true;
    s->found_log = s->input->log;
    return true;
}

/* Several stages may declare one option; the first stands for all. */
static void add_beside(search *s, const hats_parameter *option) {
    const char *suffix = option->value_name != NULL ? strchr(option->value_name, '.') : NULL;
    if (suffix == NULL ||
        hats_find_option(s->pipeline, option->name, HATS_PARAMETER_BESIDE) != option ||
        hats_times_given(s->request, option->name) > 0) {
        return;
    }
    hats_buffer path = {0};
    if (hats_find_beside(s->request, s->input->name, suffix, false, &path) || path.failed) {
        add_found(s, option->name, &path);
    }
    hats_buffer_free(&path);
}

static bool find_all(search *s, hats_error *error) {
    for (size_t i = 0; i < s->request->argument_count; i++) {
        if (!add_given(s, &s->request->arguments[i], error)) {
            return false;
        }
    }
    if (s->input->log != NULL && !add_named_log(s, error)) {
        return false;
    }
    hats_declaration stage;
    for (size_t i = 0; s->has_log && hats_declaration_at(s->pipeline, i, &stage); i++) {
        for (const hats_parameter *option = stage.options; option != NULL && option->name != NULL;
             option++) {
            add_beside(s, option);
        }
    }
    return !s->arguments.failed || hats_out_of_memory(error);
}

/* The result's own copy of the log's path, if a stage has opened it. */
static const char *log_that_was_read(const hats_result *result, const char *path) {
    const hats_file_info *file = NULL;
    for (size_t i = 0; path != NULL && (file = hats_result_file(result, i)) != NULL; i++) {
        if ((file->flags & HATS_PARAMETER_LOG) != 0 && strcmp(file->path, path) == 0) {
            return file->path;
        }
    }
    return NULL;
}

static bool keep_origin(hats_result *result, const search *s, const hats_request *request) {
    hats_argument *kept = hats_arena_array(&result->arena, request->argument_count, sizeof *kept);
    result->input = hats_arena_text(&result->arena, s->input->name);
    bool ok = kept != NULL && result->input != NULL;
    for (size_t i = 0; ok && i < request->argument_count; i++) {
        const hats_argument *given = &request->arguments[i];
        kept[i].name = hats_arena_text(&result->arena, given->name);
        kept[i].value = given->value != NULL ? hats_arena_text(&result->arena, given->value) : NULL;
        ok = kept[i].name != NULL && (kept[i].value != NULL || given->value == NULL);
    }
    result->arguments = kept;
    result->argument_count = request->argument_count;
    result->chosen = s->pipeline;
    result->found_log = log_that_was_read(result, s->found_log);
    return ok;
}

hats_result *hats_verify_input(const hats_pipeline *pipeline, const hats_input *input,
                               const hats_request *request) {
    hats_request whole;
    hats_error error;
    if (pipeline == NULL || input == NULL || !hats_request_take(request, &whole, &error)) {
        return hats_run(pipeline, input, request); /* which says what is wrong */
    }
    search s = {.pipeline = pipeline, .input = input, .request = &whole};
    const bool is_found = find_all(&s, &error);
    if (is_found) {
        whole.arguments = (const void *)s.arguments.data;
        whole.argument_count = s.arguments.size / sizeof(hats_argument);
    }
    hats_result *result =
        is_found ? hats_run(pipeline, input, &whole) : hats_result_of_error(&error);
    if (result != hats_result_out_of_memory() && !keep_origin(result, &s, &whole)) {
        hats_result_free(result);
        result = hats_result_out_of_memory();
    }
    hats_buffer_free(&s.arguments);
    hats_arena_free(&s.arena);
    return result;
}
