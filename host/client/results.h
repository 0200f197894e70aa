/* Results as JSON values, for our own callers of libhats. Like all of this folder, it uses only the
 * public header. Each value is the caller's to release. */
#ifndef HATS_HOST_CLIENT_RESULTS_H
#define HATS_HOST_CLIENT_RESULTS_H

#include "problem.h"

#include <jansson.h>

/* Both are NULL if memory runs out. */
HATS_MUST_USE json_t *hats_result_value(const hats_result *result);
HATS_MUST_USE json_t *hats_error_value(const hats_error *error);

/* For a command that runs a pipeline to learn something, and shows no verdict. NULL on failure,
 * which includes an ERROR. */
HATS_MUST_USE json_t *hats_run_for_json(const hats_pipeline *pipeline, const hats_input *input,
                                        const hats_request *request, hats_error *error);

#endif
