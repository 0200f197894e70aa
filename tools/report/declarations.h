/* What a report finds in many results together, for `hats explain`. */
#ifndef HATS_REPORT_DECLARATIONS_H
#define HATS_REPORT_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_code hats_report_codes[] = {
    {"BUNDLE_REPEATED",
     "Two inputs are one bundle, or two states of it. Both may verify, but together they vouch for "
     "one log.",
     "Look at the signed attributes to see whose bundle it is, and ask for the one that it has "
     "replaced."},
    {0},
};

static const hats_declaration hats_report_declaration = {.id = "report",
                                                         .codes = hats_report_codes};

#endif
