/* For the commands that run a pipeline to learn something, and show no verdict. */
#ifndef HATS_CLI_INQUIRY_H
#define HATS_CLI_INQUIRY_H

#include "base/error.h"

#include <hats/hats.h>
#include <jansson.h>

/* The JSON result of a run, for the caller to release. NULL on failure, which includes an ERROR. */
HATS_MUST_USE json_t *hats_run_for_json(const hats_pipeline *pipeline, const hats_input *input,
                                        const hats_request *request, hats_error *error);

/* The first stage's declaration of an option, or NULL if none takes it. */
const hats_parameter *hats_pipeline_option(const hats_pipeline *pipeline, const char *name);

#endif
