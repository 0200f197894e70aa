/* What it means that a stream is in no file: an event, perhaps a loss, and in time nothing. */
#ifndef HATS_FOLLOW_MISSING_H
#define HATS_FOLLOW_MISSING_H

#include "stream.h"

/* At the end of a survey. */
void hats_missing_conclude(hats_follower *follower);

#endif
