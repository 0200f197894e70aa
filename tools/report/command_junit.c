/* A module, so that no other format loads libxml2. */
#include "cli/command.h"

#include "junit.h"

HATS_MODULE_EXPORT hats_report_writer hats_write_junit;

bool hats_write_junit(const hats_results *results, hats_report_sink *sink, hats_error *error) {
    return hats_report_junit(results, sink, error);
}
