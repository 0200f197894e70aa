/* Finds the files that go with a bundle by its name: its log in a directory of logs, and its seed.
 */
#include "session.h"

#include "output.h"

#include "tools/batch/names.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The number of arguments if there is none. */
static size_t find_argument(const hats_request *request, const char *name) {
    size_t i = 0;
    while (i < request->argument_count && strcmp(request->arguments[i].name, name) != 0) {
        i++;
    }
    return i;
}

bool hats_has_shipped_stage(const hats_pipeline *pipeline, const char *id) {
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; pipeline != NULL && (stage = hats_pipeline_stage(pipeline, i)) != NULL;
         i++) {
        if (stage->is_shipped && strcmp(stage->plugin->id, id) == 0) {
            return true;
        }
    }
    return false;
}

/* For H33, --payloads names a directory that its stage reads itself. */
bool hats_is_directory_of_logs(const hats_pipeline *pipeline, const char *path) {
    struct stat file;
    return path != NULL && hats_has_shipped_stage(pipeline, "payload") && stat(path, &file) == 0 &&
           S_ISDIR(file.st_mode);
}

static bool find_seed(const char *bundle, hats_buffer *seed) {
    const size_t sizes[] = {strlen(bundle), hats_name_unpacked(hats_bytes_of(bundle)).size};
    for (size_t i = 0; i < HATS_COUNT(sizes); i++) {
        hats_buffer_truncate(seed, 0);
        hats_buffer_printf(seed, "%.*s.seed", (int)sizes[i], bundle);
        if (access(hats_buffer_text(seed), F_OK) == 0) {
            return true;
        }
    }
    return false;
}

hats_result *hats_session_run_on(const hats_session *session, const hats_pipeline *pipeline,
                                 const hats_input *input) {
    hats_request request = session->request;
    const size_t count = request.argument_count;
    const size_t payloads = find_argument(&request, "payloads");
    if (payloads == count) {
        return hats_run(pipeline, input, &request);
    }
    hats_buffer log = {0};
    hats_buffer seed = {0};
    hats_error error;
    hats_argument *arguments = calloc(count + 1, sizeof *arguments);
    bool ok = arguments != NULL || hats_out_of_memory(&error);
    if (ok) {
        memcpy(arguments, request.arguments, count * sizeof *arguments);
        if (hats_is_directory_of_logs(pipeline, arguments[payloads].value)) {
            ok = hats_find_log(arguments[payloads].value, hats_input_name(input), &log, &error);
            arguments[payloads].value = hats_buffer_text(&log);
        }
        if (find_argument(&request, "salt-seed") == count &&
            find_seed(hats_input_name(input), &seed)) {
            arguments[request.argument_count++] =
                (hats_argument){"salt-seed", hats_buffer_text(&seed)};
        }
        request.arguments = arguments;
    }
    ok = ok && (!seed.failed || hats_out_of_memory(&error));
    hats_result *result = ok ? hats_run(pipeline, input, &request) : hats_result_of_error(&error);
    hats_buffer_free(&log);
    hats_buffer_free(&seed);
    free(arguments);
    return result;
}

const char *hats_session_chosen_log(const hats_session *session, const hats_result *result) {
    const char *given = hats_flag_value(session->arguments, "payloads");
    const hats_file_info *file = NULL;
    for (size_t i = 0; given != NULL && (file = hats_result_file(result, i)) != NULL; i++) {
        if (strcmp(file->parameter, "payloads") == 0 && strcmp(file->path, given) != 0) {
            return file->path;
        }
    }
    return NULL;
}
