/* Tells the operator of patterns that bring nothing in, which is most often a slip. */
#ifndef HATS_FOLLOW_UNMATCHED_H
#define HATS_FOLLOW_UNMATCHED_H

#include "follow.h"

/* Call it once, after the first listing. */
void hats_unmatched_report(const hats_follower *follower);

#endif
