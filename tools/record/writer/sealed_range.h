/* Ranges of a trail's tree, computed again from its sealed segments. */
#ifndef HATS_RECORD_SEALED_RANGE_H
#define HATS_RECORD_SEALED_RANGE_H

#include "home.h"

/* Extends `range` towards `end` by at least one entry, and by at most one segment unless it is the
 * empty tree. Fails if no segment holds the next entry, or if that segment is altered. */
HATS_MUST_USE bool hats_extend_from_segment(const char *directory, uint64_t end, hats_range *range,
                                            hats_error *error);

/* Fails if the segment's entries do not give its root. They are hashed only if the file no longer
 * has `file_crc` (see draft.h), as after lines were withheld. */
HATS_MUST_USE bool hats_check_segment(const char *directory, const hats_stored_head *stored,
                                      uint32_t file_crc, hats_error *error);

#endif
