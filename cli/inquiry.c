#include "inquiry.h"

#include "output.h"
#include "session.h"

json_t *hats_run_for_json(const hats_pipeline *pipeline, const hats_input *input,
                          const hats_request *request, hats_error *error) {
    hats_result *result = hats_run(pipeline, input, request);
    json_t *value = NULL;
    if (hats_result_problem(result) != NULL) {
        hats_error_of_problem(error, hats_result_problem(result));
    } else if ((value = hats_result_value(result)) == NULL) {
        (void)hats_out_of_memory(error);
    }
    hats_result_free(result);
    return value;
}

const hats_parameter *hats_pipeline_option(const hats_pipeline *pipeline, const char *name) {
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        for (const hats_parameter *option = stage->plugin->options; option && option->name;
             option++) {
            if (strcmp(option->name, name) == 0) {
                return option;
            }
        }
    }
    return NULL;
}
