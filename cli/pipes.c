#include "pipes.h"

#include "parse.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_dash(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool find_pipe(const char *path, struct stat *file) {
    return (is_dash(path) ? fstat(STDIN_FILENO, file) : stat(path, file)) == 0 &&
           (is_dash(path) || S_ISFIFO(file->st_mode));
}

bool hats_paths_are_one_pipe(const char *path, const char *other) {
    struct stat a, b;
    return find_pipe(path, &a) && find_pipe(other, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* To any stage, since two may declare one name and hats_pipeline_option gives only the first. */
static bool is_path_option(const hats_pipeline *pipeline, const char *name) {
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; pipeline != NULL && (stage = hats_pipeline_stage(pipeline, i)) != NULL;
         i++) {
        for (const hats_parameter *option = stage->plugin->options;
             option != NULL && option->name != NULL; option++) {
            if (strcmp(option->name, name) == 0 && (option->flags & HATS_PARAMETER_PATH) != 0) {
                return true;
            }
        }
    }
    return false;
}

static bool reads_pipe(const hats_arguments *arguments, const hats_argument *given) {
    struct stat file;
    if (given->value == NULL || !find_pipe(given->value, &file)) {
        return false;
    }
    const hats_flag *flag = hats_flag_named(arguments->command->flags, given->name);
    if (flag == NULL) {
        return is_path_option(arguments->pipeline, given->name);
    }
    return (strcmp(flag->value_name, "FILE") == 0 || strcmp(flag->value_name, "PATH") == 0) &&
           strcmp(flag->name, "output") != 0 && strcmp(flag->name, "frame-out") != 0;
}

static bool is_shared(const hats_arguments *arguments, size_t flag) {
    const char *path = arguments->flags[flag].value;
    bool found = arguments->operand_count == 0 && !hats_flag_given(arguments, "files-from") &&
                 hats_paths_are_one_pipe(path, "-");
    for (size_t i = 0; i < arguments->operand_count; i++) {
        found = found || hats_paths_are_one_pipe(path, arguments->operands[i]);
    }
    for (size_t i = 0; i < flag; i++) {
        found = found || (reads_pipe(arguments, &arguments->flags[i]) &&
                          hats_paths_are_one_pipe(path, arguments->flags[i].value));
    }
    return found;
}

bool hats_check_pipes_unshared(const hats_arguments *arguments, hats_error *error) {
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const hats_argument *flag = &arguments->flags[i];
        if (reads_pipe(arguments, flag) && is_shared(arguments, i)) {
            return hats_fail(error,
                             "--%s %s: another input comes from there too, and it can be read only "
                             "once; name a file for one of them",
                             flag->name, flag->value);
        }
    }
    return true;
}

bool hats_check_flags_reopen(const hats_arguments *arguments, hats_error *error) {
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const hats_argument *flag = &arguments->flags[i];
        if (reads_pipe(arguments, flag) && strcmp(flag->name, "pipeline") != 0) {
            return hats_fail(error,
                             "--%s %s: a pipe can be read only once, and each iteration reads it "
                             "anew; save it in a file",
                             flag->name, flag->value);
        }
    }
    return true;
}
