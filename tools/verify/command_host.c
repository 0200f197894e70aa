/* The hats-host program: one pipeline on one input, and nothing else. */
#include "cli/output.h"
#include "tools/report/command_show.h"

#include <unistd.h>

static int32_t list_stages(const hats_arguments *arguments) {
    hats_problem problem;
    hats_error error;
    hats_pipeline *fallback =
        arguments->pipeline == NULL ? hats_pipeline_load("default", &problem) : NULL;
    const hats_pipeline *pipeline = arguments->pipeline != NULL ? arguments->pipeline : fallback;
    if (pipeline == NULL) {
        hats_error_of_problem(&error, &problem);
        return hats_complain(&error);
    }
    hats_print_line("Loaded from %s:", hats_pipeline_path(pipeline));
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        hats_print_line("  %-10s %-12s %s", hats_role_name(stage->role), stage->plugin->id,
                        stage->plugin->version);
    }
    hats_note("there is no bundle to verify: name a file, or pipe one to standard input");
    hats_pipeline_free(fallback);
    return HATS_EXIT_ERROR;
}

static int32_t host(const hats_arguments *arguments) {
    if (arguments->operand_count == 0 && isatty(STDIN_FILENO)) {
        return list_stages(arguments);
    }
    hats_session session;
    hats_error error;
    const int32_t exit_code = hats_session_open(&session, arguments, &error)
                                  ? hats_session_verify(&session, hats_session_operand(&session))
                                  : hats_show_error(arguments, &error);
    hats_session_close(&session);
    return exit_code;
}

const hats_command hats_host_command = {
    .name = "hats-host",
    .summary = "Run a pipeline of stages on one bundle",
    .operands = "[BUNDLE]",
    .max_operands = 1,
    .description =
        "This is hats verify with nothing else attached. With no BUNDLE it reads a piped standard "
        "input; on a terminal it lists the stages that loaded.",
    .flags =
        (const hats_flag[]){
            {.name = "format",
             .value_name = "text|json",
             .help = "how to print the result (default text)"},
            {.more = hats_run_flags},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats-host --pipeline conf/default.yaml --key acme.pub.json bundle.json", NULL},
    .run = host,
    .show_error = hats_show_error_result,
};
