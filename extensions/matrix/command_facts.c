#include "command.h"

#include "host/client/results.h"
#include "result/view.h"

#include <inttypes.h>

json_t *hats_matrix_run_pipeline(const char *pipeline_name, const hats_input *input,
                                 hats_request request, hats_error *error) {
    hats_problem problem;
    hats_pipeline *pipeline = hats_pipeline_load(pipeline_name, &problem);
    if (pipeline == NULL) {
        hats_error_of_problem(error, &problem);
        return NULL;
    }
    request.size = sizeof request;
    request.flags = HATS_RUN_TRUST_OPTIONAL;
    json_t *value = hats_run_for_json(pipeline, input, &request, error);
    hats_pipeline_free(pipeline);
    return value;
}

void hats_matrix_show_findings(const char *path, const char *prefix, const json_t *findings) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const hats_finding_view finding = hats_finding_at(findings, i);
        const char *message = hats_view_text(finding.message);
        if (finding.line > 0) {
            hats_note("%s:%" PRId64 ": %s%s", path, finding.line, prefix, message);
        } else {
            hats_note("%s: %s%s", path, prefix, message);
        }
    }
}
