#include "pipes.h"

#include "parse.h"

static bool reads_pipe(const hats_arguments *arguments, const hats_argument *given) {
    struct stat file;
    if (given->value == NULL || !hats_find_pipe(given->value, &file)) {
        return false;
    }
    const hats_flag *flag = hats_flag_named(arguments->command->flags, given->name);
    if (flag != NULL && (flag->traits & HATS_FLAG_INPUT_FILE) != 0) {
        return true;
    }
    return hats_find_option(arguments->pipeline, given->name, HATS_PARAMETER_PATH) != NULL;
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
