/* hats verify --series: bundles that must form one line by their `previous` attributes. */
#ifndef HATS_BATCH_COMMAND_SERIES_H
#define HATS_BATCH_COMMAND_SERIES_H

#include "command_plan.h"

/* Verifies each input in full, then their links, and prints as --format asks. Returns the worst
 * exit code. */
int32_t hats_verify_series(hats_session *session, const hats_plan *plan);

#endif
