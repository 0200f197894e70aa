#include "session.h"

#include "parse.h"
#include "pipes.h"
#include "stage_flags.h"

#include <stdlib.h>

const hats_flag hats_input_flags[] = {
    {.name = "max-unpacked",
     .value_name = "SIZE",
     .help = "the most that a .gz or .zst file may unpack to, such as 500M (default 32M more than "
             "20 times its size)"},
    {0},
};

const hats_flag hats_run_flags[] = {
    {.name = "at",
     .value_name = "TIME",
     .help =
         "the logical timestamp: RFC 3339, ISO 8601's basic form, a date (midnight UTC) or now"},
    {.name = "pipeline",
     .value_name = "FILE",
     .help = "the stages to run (default: the pipeline for the input's kind)",
     .traits = HATS_FLAG_INPUT_FILE},
    {.name = "jobs",
     .value_name = "N",
     .letter = 'j',
     .help = "threads (default: the cores that the process may use)"},
    {.more = hats_input_flags},
    {.made = hats_stage_flags},
    {0},
};

bool hats_session_open(hats_session *session, const hats_arguments *arguments, hats_error *error) {
    hats_argument *for_stages = calloc(arguments->flag_count + 1, sizeof *for_stages);
    hats_request *request = &session->request;
    *session = (hats_session){.arguments = arguments, .stage_arguments = for_stages};
    *request = (hats_request){
        .size = sizeof *request, .arguments = for_stages, .pipeline = arguments->pipeline};
    if (for_stages == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0; i < arguments->flag_count; i++) {
        /* A flag that the command does not have was declared by a stage of --pipeline. */
        const hats_flag *flag =
            hats_flag_named(arguments->command->flags, arguments->flags[i].name);
        if (flag == NULL || (flag->traits & HATS_FLAG_FOR_STAGES) != 0) {
            for_stages[request->argument_count++] = arguments->flags[i];
        }
    }
    if (!hats_check_pipes_unshared(arguments, error) ||
        !hats_flag_size(arguments, "max-unpacked", &request->max_unpacked, error) ||
        !hats_flag_time(arguments, "at", &request->logical_time, error) ||
        !hats_flag_jobs(arguments, &request->jobs, error)) {
        return false;
    }
    hats_problem problem;
    if (hats_request_check(request, &problem)) {
        session->context = hats_context_new(&problem);
    }
    return session->context != NULL || hats_error_of_problem(error, &problem);
}

void hats_session_close(hats_session *session) {
    hats_context_free(session->context);
    free(session->stage_arguments);
    *session = (hats_session){0};
}

const char *hats_session_operand(const hats_session *session) {
    return session->arguments->operand_count > 0 ? session->arguments->operands[0] : "-";
}

hats_result *hats_session_run(const hats_session *session, const char *path) {
    hats_result *result = hats_context_verify(session->context, path, &session->request);
    if (session->observe != NULL) {
        session->observe(session->observer, result);
    }
    return result;
}

hats_input *hats_open_operand(const hats_arguments *arguments, const char *path,
                              hats_error *error) {
    hats_request request = {.size = sizeof request};
    hats_problem problem;
    if (!hats_flag_size(arguments, "max-unpacked", &request.max_unpacked, error)) {
        return NULL;
    }
    hats_input *input = hats_input_open_unpacked(path, &request, &problem);
    if (input == NULL) {
        hats_error_of_problem(error, &problem);
    }
    return input;
}
