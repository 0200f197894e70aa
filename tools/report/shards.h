/* Checks that saved shards are all the parts of one run, each once. */
#ifndef HATS_REPORT_SHARDS_H
#define HATS_REPORT_SHARDS_H

#include "merge.h"

/* A member of `settings` has this in the place of a hash if a run saw two versions of it. */
#define HATS_SETTING_CHANGED "changed during the run"

/* At least one of the merge's runs is a shard. Adds to its problems, and returns how the whole run
 * was made. NULL if memory runs out. */
HATS_MUST_USE json_t *hats_shards_join(hats_merge *merge, hats_error *error);

/* A copy of `settings` in the order of their names. NULL if memory runs out. */
HATS_MUST_USE json_t *hats_settings_sorted(const json_t *settings);

#endif
