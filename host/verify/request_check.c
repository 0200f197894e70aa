/* Slips in a request's options, which would otherwise end in a misleading error or verdict. */
#include "verify.h"

#include "base/hex.h"
#include "base/pipe.h"
#include "host/client/problem.h"

#include <stdio.h>

static bool names_file(const hats_request *request, const hats_argument *given, uint32_t flags) {
    return given->value != NULL && hats_file_in_memory(request, given->value) == NULL &&
           hats_find_option(request->pipeline, given->name, HATS_PARAMETER_PATH | flags) != NULL;
}

bool hats_check_pipe_unshared(const hats_request *request, size_t count, const char *path,
                              hats_error *error) {
    for (size_t i = 0; i < count; i++) {
        const hats_argument *given = &request->arguments[i];
        if (names_file(request, given, 0) && hats_paths_are_one_pipe(path, given->value)) {
            return hats_fail(error,
                             "--%s %s: another input comes from there too, and it can be read only "
                             "once; name a file for one of them",
                             given->name, given->value);
        }
    }
    return true;
}

/* The option that says whom to trust without naming a file, or NULL. */
static const char *option_for_key_ids(const hats_pipeline *pipeline) {
    hats_declaration stage;
    for (size_t i = 0; hats_declaration_at(pipeline, i, &stage); i++) {
        for (const hats_parameter *option = stage.options; option != NULL && option->name != NULL;
             option++) {
            if ((option->flags & HATS_PARAMETER_ANCHOR) != 0 && option->value_name != NULL &&
                strcmp(option->value_name, "KEY_ID") == 0) {
                return option->name;
            }
        }
    }
    return NULL;
}

/* A report shows a key's id, and keygen takes its name; either is easily given for its file. */
static bool check_names_key_file(const hats_request *request, const hats_argument *given,
                                 hats_error *error) {
    if (!names_file(request, given, HATS_PARAMETER_KEY) || access(given->value, F_OK) == 0) {
        return true;
    }
    uint8_t id[32];
    const char *for_ids = option_for_key_ids(request->pipeline);
    if (for_ids != NULL && hats_hex_decode(hats_bytes_of(given->value), id, sizeof id)) {
        return hats_fail(error, "--%s takes a public key file; give a key's id with --%s",
                         given->name, for_ids);
    }
    char file[8192];
    snprintf(file, sizeof file, "%s.pub.json", given->value);
    return access(file, F_OK) != 0 ||
           hats_fail(error, "--%s takes a public key file; did you mean --%s %s?", given->name,
                     given->name, file);
}

bool hats_request_check(const hats_request *request, hats_problem *problem) {
    hats_request whole;
    hats_error error;
    bool ok = hats_request_take(request, &whole, &error);
    for (size_t i = 0; ok && i < whole.argument_count; i++) {
        const hats_argument *given = &whole.arguments[i];
        ok = check_names_key_file(&whole, given, &error);
        if (ok && names_file(&whole, given, 0)) {
            ok = hats_check_pipe_unshared(&whole, i, given->value, &error);
        }
    }
    if (!ok) {
        hats_problem_from(problem, &error);
    }
    return ok;
}
