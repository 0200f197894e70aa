/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_HISTORY_DECLARATIONS_H
#define HATS_HISTORY_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_parameter hats_history_options[] = {
    {"extends", "FILE", "an earlier bundle or JSON result that this bundle must continue",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT},
    {"continues", "NODES:HASH", "the same, by its number of nodes and content hash",
     HATS_PARAMETER_PER_INPUT | HATS_PARAMETER_EARLIER_STATE},
    {0},
};

static const hats_code hats_history_codes[] = {
    {"HISTORY_REWRITTEN",
     "The bundle does not continue the earlier state that was given: its header or one of the "
     "earlier nodes differs, or it is shorter. Or a trail does not agree with a checkpoint or its "
     "earlier state.",
     "Check that both are states of one trail or bundle, or with a journal two bundles for one "
     "place in a "
     "series, in the right order. If so, keep both: together they show that the signer rewrote "
     "history."},
    {"HISTORY_UNSEALED",
     "The bundle continues the nodes of the earlier state, under another header. That state has no "
     "seal, so anybody could have written its header.",
     "Give a sealed earlier state, or find out where the unsealed one came from."},
    {0},
};

static const char *const hats_history_readers[] = {"schema", NULL};

static const hats_declaration hats_history_declaration = {
    .id = "history",
    .options = hats_history_options,
    .codes = hats_history_codes,
    .readers = hats_history_readers,
};

#endif
