/* What the reader of test cases reports, for --help, the manual and `hats explain`. */
#ifndef HATS_PIPELINE_DECLARATIONS_H
#define HATS_PIPELINE_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_code hats_made_up_reader_codes[] = {
    {"RECORDS_MADE_UP",
     "The pipeline read a test case of made-up records, which nobody signed, and not evidence.",
     "Use that reader only through hats pipeline test, and verify evidence with another pipeline."},
    {0},
};

static const hats_declaration hats_made_up_reader_declaration = {
    .id = "made-up-reader",
    .codes = hats_made_up_reader_codes,
};

#endif
