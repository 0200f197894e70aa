/* Times as milliseconds since the Unix epoch, without the C library's zones and locales. */
#ifndef HATS_CANON_TIME_H
#define HATS_CANON_TIME_H

#include "base/bytes.h"

/* How far after the logical timestamp evidence may be dated. The published walkthrough replays a
 * valid bundle three seconds before its last node. */
enum {
    HATS_FUTURE_ALLOWANCE_MS = 300 * 1000
};

/* What a parser accepts besides a bundle's own spelling. */
enum {
    /* ISO 8601's basic form (20260515T143000Z), offsets as +0200 or +02, a comma before the
     * fraction, no seconds, a space before the zone, and UTC for Z. */
    HATS_TIME_ANY_ISO = 1,
    HATS_TIME_BARE_DATE = 2,    /* 2026-05-15, as midnight UTC */
    HATS_TIME_CUT_FRACTION = 4, /* digits after the third are dropped, and need not be zero */
    HATS_TIME_NO_ZONE = 8,      /* a time without a zone takes `assumed_offset_minutes` */
};

/* With no leniency this is RFC 3339 as a bundle has it: years 0001 to 9999; T, t or a space; Z, z
 * or +hh:mm; fraction digits all zero after the third; no second 60. Returns NULL, or what is wrong
 * as a phrase such as "it has no time zone". */
HATS_MUST_USE const char *hats_time_parse(hats_bytes text, uint32_t leniency,
                                          int32_t assumed_offset_minutes, int64_t *milliseconds);

/* As 2026-05-15T14:30:00.000Z, for use within one expression: hats_time_format(ms).text */
typedef struct {
    char text[40];
} hats_time_text;

hats_time_text hats_time_format(int64_t milliseconds);

#endif
