/* Gets each sealed segment of a trail its time stamp. */
#ifndef HATS_ANCHOR_STAMPING_H
#define HATS_ANCHOR_STAMPING_H

#include "peer.h"

/* Makes at most one request. A segment has one stamp, so of several authorities the first wins. */
hats_anchor_step hats_stamping_step(hats_anchor_peer *peer, hats_error *error);

/* Sees whether the authority would serve, and changes nothing. */
HATS_MUST_USE bool hats_stamping_try(hats_anchor_peer *peer, hats_error *error);

#endif
