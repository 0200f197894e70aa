/* Finds where two sides that have parted ways agree again. For diff.c. */
#ifndef HATS_LOG_ANCHOR_H
#define HATS_LOG_ANCHOR_H

#include "log/sides.h"

enum {
    HATS_ANCHOR_MAX_RUN = 32
};

/* Both entries lie in the stretch, exist, and are equal. */
bool hats_stretch_matches(hats_sides *sides, const hats_stretch *stretch, hats_pair at);

/* Moves `at` back over equal entries, but not out of the stretch. */
hats_pair hats_stretch_back_up(hats_sides *sides, const hats_stretch *stretch, hats_pair at);

typedef enum {
    HATS_ANCHOR_FOUND,
    HATS_ANCHOR_NONE,
    HATS_ANCHOR_HOPELESS, /* nor would a shorter run be found */
} hats_anchor_outcome;

/* Looks for a near start of `run` equal entries, in a stretch whose first two differ. The time is
 * proportional to the distance of what it finds, and what it finds depends on the sides alone. */
hats_anchor_outcome hats_find_anchor(hats_sides *sides, const hats_stretch *stretch, uint32_t run,
                                     hats_pair *anchor);

#endif
