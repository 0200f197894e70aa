/* Runs a pipeline's extensions, in the real host, on records that are made up. */
#ifndef HATS_PIPELINE_REHEARSE_H
#define HATS_PIPELINE_REHEARSE_H

#include "base/error.h"

#include <hats/hats.h>
#include <jansson.h>

typedef bool hats_stage_filter(const hats_stage_info *stage);

/* The pipeline with the made-up core in place of its own, and the extensions that `keeps` accepts.
 * Its settings have the same file and lines. NULL on failure. */
HATS_MUST_USE hats_pipeline *hats_rehearsal_of(const hats_pipeline *pipeline,
                                               hats_stage_filter *keeps, hats_error *error);

/* Runs a rehearsal on the text of a case, which messages call `name`. Returns the JSON result for
 * the caller to release, or NULL on failure, which includes an ERROR. */
HATS_MUST_USE json_t *hats_rehearse(const hats_pipeline *rehearsal, const char *name,
                                    hats_bytes text, const hats_request *request,
                                    hats_error *error);

/* An unlinked file with these contents, or -1. */
HATS_MUST_USE int hats_scratch_with(hats_bytes contents, hats_error *error);

#endif
