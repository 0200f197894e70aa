/* Keeps a witness up to date with a trail.
 *
 * A witness never cosigns a smaller tree than it holds. So it is shown the end of each segment in
 * turn, and is told of a later head only once that cosignature is stored. Nothing is remembered
 * between runs: offering the empty tree makes a witness say what size it holds. */
#ifndef HATS_ANCHOR_COSIGNING_H
#define HATS_ANCHOR_COSIGNING_H

#include "peer.h"

/* Gets at most one cosignature, in a bounded number of requests. */
hats_anchor_step hats_cosigning_step(hats_anchor_peer *peer, hats_error *error);

/* Has the witness cosign the tree that it already holds, and so moves it no further. */
hats_anchor_step hats_cosigning_try(hats_anchor_peer *peer, hats_error *error);

#endif
