/* The fields that segments and erasures spell alike: text, and the three signatures. */
#ifndef HATS_TRAIL_FIELDS_H
#define HATS_TRAIL_FIELDS_H

#include "base/buffer.h"
#include "crypto/verify.h"

/* The start of the year 10000, before which every time lies. */
#define HATS_TRAIL_END_OF_TIME UINT64_C(253402300800000)

/* Each fails if the cursor does not start with such a field. The results point into it. */
HATS_MUST_USE bool hats_trail_take_text(hats_bytes *cursor, hats_bytes *text);
HATS_MUST_USE bool hats_trail_take_signatures(hats_bytes *cursor,
                                              hats_bytes signatures[HATS_FAMILY_COUNT]);

void hats_trail_append_signatures(hats_buffer *out, const hats_bytes signatures[HATS_FAMILY_COUNT]);

#endif
