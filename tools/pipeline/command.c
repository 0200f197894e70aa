#include "cli/output.h"
#include "command_describe.h"
#include "command_test.h"
#include "rehearse.h"

#include "base/hex.h"
#include "json/tree.h"

typedef int32_t pipeline_action(const hats_pipeline *pipeline, const hats_arguments *arguments);

static int32_t on_pipeline(const hats_arguments *arguments, pipeline_action *act) {
    hats_problem problem;
    hats_pipeline *pipeline = hats_pipeline_load(
        arguments->operand_count > 0 ? arguments->operands[0] : "default", &problem);
    if (pipeline == NULL) {
        hats_error error;
        hats_error_of_problem(&error, &problem);
        return hats_complain(&error);
    }
    const int32_t exit_code = act(pipeline, arguments);
    hats_pipeline_free(pipeline);
    return exit_code;
}

/* Only a stage knows what its settings may be, so it has to be opened. */
static bool can_try_settings(const hats_stage_info *stage) {
    bool can = stage->role == HATS_ROLE_EXTENSION && stage->settings->size > 0;
    for (const hats_parameter *option = stage->plugin->options; option && option->name; option++) {
        can = can && (option->flags & HATS_PARAMETER_REQUIRED) == 0;
    }
    return can;
}

static bool try_settings(const hats_pipeline *pipeline, hats_error *error) {
    hats_pipeline *rehearsal = hats_rehearsal_of(pipeline, can_try_settings, error);
    json_t *result =
        rehearsal == NULL
            ? NULL
            : hats_rehearse(rehearsal, "an empty record", hats_bytes_of("{nodes: [], expect: []}"),
                            &(hats_request){.size = sizeof(hats_request)}, error);
    const bool ok = result != NULL;
    json_decref(result);
    hats_pipeline_free(rehearsal);
    return ok;
}

static int32_t check_pipeline(const hats_pipeline *pipeline, const hats_arguments *arguments) {
    (void)arguments;
    hats_error error;
    if (!try_settings(pipeline, &error)) {
        return hats_complain(&error);
    }
    size_t count = 0;
    for (const hats_stage_info *stage; (stage = hats_pipeline_stage(pipeline, count)); count++) {
        if (stage->settings->size > 0 && !can_try_settings(stage)) {
            hats_note("the values of the settings of stage \"%s\" are checked only in a run",
                      stage->plugin->id);
        }
        if (stage->role == HATS_ROLE_READER && !stage->is_shipped) {
            hats_note("whether the reader \"%s\" expects an extension shows only in a run",
                      stage->plugin->id);
        }
        for (const char *const *name = stage->unprovided_fields; *name != NULL; name++) {
            hats_note("warning: stage \"%s\" asks for the field \"%s\", which nothing provides",
                      stage->plugin->id, *name);
        }
    }
    hats_print_line("%s is valid, and its %zu stages load", hats_pipeline_path(pipeline), count);
    return 0;
}

static json_t *describe_stages(const hats_pipeline *pipeline, hats_error *error) {
    json_t *stages = json_array();
    const hats_stage_info *stage = NULL;
    bool ok = true;
    for (size_t i = 0; ok && (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        uint8_t sha256[32];
        hats_problem problem;
        ok = (hats_pipeline_stage_sha256(pipeline, i, sha256, &problem) ||
              hats_error_of_problem(error, &problem)) &&
             (json_array_append_new(stages, hats_describe_stage(stage, sha256)) == 0 ||
              hats_out_of_memory(error));
    }
    if (!ok) {
        json_decref(stages);
        return NULL;
    }
    return stages;
}

static bool print_json(const hats_pipeline *pipeline, json_t *stages, hats_error *error) {
    json_t *whole = json_pack(
        "{s:o, s:s, s:O}", "path", hats_json_tree_string_or_null(hats_pipeline_path(pipeline)),
        "pipeline_digest", hats_hex32(hats_pipeline_digest(pipeline)).text, "stages", stages);
    const bool ok = hats_print_json(whole, error);
    json_decref(whole);
    return ok;
}

static bool print_text(const hats_pipeline *pipeline, const json_t *stages, hats_error *error) {
    hats_print_line("Pipeline %s", hats_pipeline_path(pipeline));
    hats_print_line("Digest   %s", hats_hex32(hats_pipeline_digest(pipeline)).text);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(stages); i++) {
        hats_print_line("%s", "");
        ok = hats_print_description(json_array_get(stages, i)) || hats_out_of_memory(error);
    }
    return ok;
}

static int32_t show_pipeline(const hats_pipeline *pipeline, const hats_arguments *arguments) {
    hats_error error;
    json_t *stages = describe_stages(pipeline, &error);
    const bool ok = stages != NULL && (hats_flag_is(arguments, "format", "json")
                                           ? print_json(pipeline, stages, &error)
                                           : print_text(pipeline, stages, &error));
    json_decref(stages);
    return ok ? 0 : hats_complain(&error);
}

static int32_t print_digest(const hats_pipeline *pipeline, const hats_arguments *arguments) {
    (void)arguments;
    hats_print_line("%s", hats_hex32(hats_pipeline_digest(pipeline)).text);
    return 0;
}

static int32_t check(const hats_arguments *arguments) {
    return on_pipeline(arguments, check_pipeline);
}

static int32_t show(const hats_arguments *arguments) {
    return on_pipeline(arguments, show_pipeline);
}

static int32_t digest(const hats_arguments *arguments) {
    return on_pipeline(arguments, print_digest);
}

static int32_t test(const hats_arguments *arguments) {
    return on_pipeline(arguments, hats_test_cases);
}

static const hats_command check_command = {
    .name = "check",
    .summary = "Find the mistakes in a pipeline, without evidence",
    .operands = "[PIPELINE]",
    .max_operands = 1,
    .description = "Reads the file, loads every stage, and runs each extension that has settings "
                   "on an empty record, so that it can refuse them. Exits 0 or 2, or 4 if a stage "
                   "is at fault.",
    .examples = (const char *const[]){"hats pipeline check pipeline.yaml", NULL},
    .run = check,
};

static const hats_command show_command = {
    .name = "show",
    .summary = "List what a pipeline loads, from where, and with what settings",
    .operands = "[PIPELINE]",
    .max_operands = 1,
    .flags =
        (const hats_flag[]){
            {.name = "format", .value_name = "text|json", .help = "how to print (default text)"},
            {0},
        },
    .examples = (const char *const[]){"hats pipeline show pipeline.yaml", NULL},
    .run = show,
};

static const hats_command digest_command = {
    .name = "digest",
    .summary = "Print the pipeline digest that a result would have",
    .operands = "[PIPELINE]",
    .max_operands = 1,
    .description = "Comments, blank lines and layout do not change it.",
    .examples = (const char *const[]){"hats pipeline digest pipeline.yaml", NULL},
    .run = digest,
};

static const hats_command test_command = {
    .name = "test",
    .summary = "Test a pipeline's extensions on made-up records, with no keys",
    .operands = "PIPELINE CASE...",
    .min_operands = 2,
    .max_operands = HATS_ANY_NUMBER,
    .description =
        "A CASE is a YAML file with two lists. Each of \"nodes\" has an action_type, and may have "
        "a timestamp and an entry, which is its line of the log; a span has only a list of "
        "entries. Each of \"expect\" has a code, and may have a node (from 0) and a severity "
        "(default failure). A case may also set at, created_at, session_id, tenant_id, attributes, "
        "sealed, and options for the stages.\n\n"
        "To test a reader, give a file as \"input\" in place of the nodes. The whole pipeline then "
        "runs on it.\n\n"
        "Exits 0 if every case gives exactly the findings that it expects, and 1 if one does not.",
    .examples = (const char *const[]){"hats pipeline test pipeline.yaml tests/*.yaml", NULL},
    .run = test,
};

const hats_command hats_command_pipeline = {
    .name = "pipeline",
    .summary = "Check, explain and test a pipeline of stages",
    .description = "PIPELINE is a file, or the name of one that hats ships, such as default or "
                   "h33. Without it, the default pipeline is meant.",
    .subcommands = (const hats_command *const[]){&check_command, &show_command, &digest_command,
                                                 &test_command, NULL},
};
