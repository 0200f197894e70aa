/* Finds the files in a directory of logs that no bundle vouches for. */
#ifndef HATS_BATCH_LOGS_H
#define HATS_BATCH_LOGS_H

#include "inputs.h"

#include <jansson.h>

/* Appends a warning for each to the array `warnings`, in the order of their names. `inputs` are
 * those of all shards. Left out are keys, seeds, bundles, standard output, and the files and
 * directories that `options` name. With `is_single`, so are logs that have a bundle beside them. It
 * fails only if memory runs out. */
HATS_MUST_USE bool hats_warn_of_unsealed_logs(const char *directory, const hats_inputs *inputs,
                                              bool is_single, const hats_argument *options,
                                              size_t option_count, json_t *warnings,
                                              hats_error *error);

#endif
