/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_PLUGINS_TEMPORAL_DECLARATIONS_H
#define HATS_PLUGINS_TEMPORAL_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_code hats_temporal_codes[] = {
    {"TIMESTAMP_REGRESSION", "A node is dated before the node that it follows.",
     "If its hash and signatures hold, the signer wrote that time: ask why its clock ran "
     "backwards."},
    {"TIMESTAMP_IN_FUTURE", "A node is dated more than 300 seconds after the logical timestamp.",
     "Check --at (a bare date means the start of that day in UTC), or without it this machine's "
     "clock. If that is right, ask the signer about its own."},
    {0},
};

static const hats_declaration hats_temporal_declaration = {
    .id = "temporal",
    .codes = hats_temporal_codes,
};

#endif
