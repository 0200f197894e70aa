/* Decides what each listed file is that no stream's inode leads to: the new home of a stream that
 * has none, a copy of bytes that are recorded from another file, or a stream of its own. */
#ifndef HATS_FOLLOW_STRANGERS_H
#define HATS_FOLLOW_STRANGERS_H

#include "listing.h"

void hats_strangers_examine(hats_follower *follower, const hats_listing *listing);

#endif
