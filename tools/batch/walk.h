/* Finds the evidence beneath a directory. */
#ifndef HATS_BATCH_WALK_H
#define HATS_BATCH_WALK_H

#include "inputs.h"

/* `path` is normalised. A directory without evidence, or one that cannot be read, becomes an input
 * with a problem. False only if memory runs out. */
HATS_MUST_USE bool hats_walk(hats_inputs *inputs, const char *path, hats_error *error);

#endif
