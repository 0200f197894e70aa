/* Generations that came and went while no recorder ran, and show as a gap in the numbers. */
#ifndef HATS_FOLLOW_GAPS_H
#define HATS_FOLLOW_GAPS_H

#include "listing.h"

/* Records a loss for each stream that was rotated unseen and lacks one of the later generations. */
void hats_gaps_check(hats_follower *follower, const hats_listing *listing);

#endif
