/* hats verify --series: bundles that must form one line by their `previous` attributes. */
#ifndef HATS_CLI_SERIES_H
#define HATS_CLI_SERIES_H

#include "session.h"

/* Verifies each operand in full, then their links, and prints as --format asks. Returns the worst
 * exit code. */
int32_t hats_verify_series(const hats_session *session);

#endif
