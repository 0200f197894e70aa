/* What `hats plugin info` and `hats pipeline show` say about a stage. */
#ifndef HATS_PIPELINE_COMMAND_DESCRIBE_H
#define HATS_PIPELINE_COMMAND_DESCRIBE_H

#include "base/bytes.h"

#include <hats/hats.h>
#include <jansson.h>

/* Each returns a value for the caller to release, or NULL if memory runs out. */
HATS_MUST_USE json_t *hats_describe_plugin(const hats_plugin *plugin, const char *path,
                                           bool is_shipped, const uint8_t sha256[32]);

/* The same, with the stage's place and settings in its pipeline. */
HATS_MUST_USE json_t *hats_describe_stage(const hats_stage_info *stage, const uint8_t sha256[32]);

/* Prints what the first two made; false if memory runs out. */
HATS_MUST_USE bool hats_print_description(const json_t *description);

#endif
