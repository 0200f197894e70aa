/* What `hats verify` is to check, from its command line. */
#ifndef HATS_BATCH_COMMAND_PLAN_H
#define HATS_BATCH_COMMAND_PLAN_H

#include "cli/session.h"

#include "inputs.h"

/* --files-from and --shard. */
extern const hats_flag hats_plan_flags[];

/* Starts as {0}. */
typedef struct {
    hats_inputs inputs;
    const hats_argument *logs; /* the option that names the log or the directory of logs, or NULL */
    json_t *warnings;          /* about the run as a whole */
    uint64_t shard_index;      /* both are 0 without --shard */
    uint64_t shard_count;
    bool is_single; /* one piece of evidence, named by itself */
} hats_plan;

HATS_MUST_USE bool hats_plan_make(hats_plan *plan, const hats_session *session, hats_error *error);
void hats_plan_free(hats_plan *plan);

/* How the run was made, for hats_tally_summary. It takes over `settings`. NULL if memory runs out.
 */
HATS_MUST_USE json_t *hats_plan_describe(const hats_plan *plan, const hats_session *session,
                                         json_t *settings);

#endif
