/* Ranges of a trail's tree, computed again from its sealed segments. */
#ifndef HATS_RECORD_SEALED_RANGE_H
#define HATS_RECORD_SEALED_RANGE_H

#include "base/error.h"
#include "merkle/range.h"

/* Extends `range` towards `end` by at least one entry, and by at most one segment unless it is the
 * empty tree. Fails if no segment holds the next entry, or if that segment is altered. */
HATS_MUST_USE bool hats_extend_from_segment(const char *directory, uint64_t end, hats_range *range,
                                            hats_error *error);

#endif
