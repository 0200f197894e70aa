#include "results.h"

#include "json/tree.h"

#include <stdlib.h>

json_t *hats_result_value(const hats_result *result) {
    char *text = hats_result_json(result);
    json_t *value = text != NULL ? hats_json_tree_of_text(hats_bytes_of(text)) : NULL;
    free(text);
    return value;
}

json_t *hats_error_value(const hats_error *error) {
    hats_result *result = hats_result_of_error(error);
    json_t *value = hats_result_value(result);
    hats_result_free(result);
    return value;
}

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
