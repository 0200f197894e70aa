/* What `hats trail info` says. It only reads, and takes no lock. */
#ifndef HATS_RECORD_INFO_H
#define HATS_RECORD_INFO_H

#include "base/error.h"

#include <jansson.h>

/* The object that docs/reference/recorder.md describes. With `expects_recorder`, it is an alarm if
 * none is running. NULL on failure. */
HATS_MUST_USE json_t *hats_trail_info(const char *directory, bool expects_recorder,
                                      hats_error *error);

#endif
