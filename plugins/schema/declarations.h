/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_PLUGINS_SCHEMA_DECLARATIONS_H
#define HATS_PLUGINS_SCHEMA_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_code hats_schema_codes[] = {
    {"SCHEMA_INVALID",
     "A node is not an object, or one of its members is missing or is not spelt as its kind must "
     "be. In a trail, the head of a segment is malformed. "
     "Such a node has no hash, so the link of the next node fails too.",
     "Look at the member and line that the finding names, and get the bundle as it was produced."},
    {"UNSIGNED_FIELD",
     "The bundle has a member that the format does not define. No hash or signature covers it, so "
     "anyone could have written it.",
     "Do not rely on what that member says. It changes no verdict."},
    {0},
};

static const hats_declaration hats_schema_declaration = {
    .id = "schema",
    .codes = hats_schema_codes,
};

#endif
