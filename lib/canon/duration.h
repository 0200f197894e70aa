/* Lengths of time in milliseconds, as users type them and as reports show them. */
#ifndef HATS_CANON_DURATION_H
#define HATS_CANON_DURATION_H

#include "base/bytes.h"

/* For the message that refuses a duration. */
#define HATS_DURATION_SPELLING "a whole number and one of ms, s, m, h and d, such as 90s"

/* Takes a whole number, at most one space, and one of ms, s, m, min, h and d. The result may be
 * anything from 0 to INT64_MAX. On false `*milliseconds` is unchanged. */
HATS_MUST_USE bool hats_duration_parse(hats_bytes text, int64_t *milliseconds);

/* Exact, as "2 h 5 min", "1.25 s" or "0 s", for use within one expression:
 * hats_duration_format(ms).text */
typedef struct {
    char text[48];
} hats_duration_text;

hats_duration_text hats_duration_format(int64_t milliseconds);

#endif
