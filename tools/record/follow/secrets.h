/* Files that no pattern may bring into a trail, because its auditors would read them. */
#ifndef HATS_FOLLOW_SECRETS_H
#define HATS_FOLLOW_SECRETS_H

#include "follow.h"

/* Whether the open file, whose contents begin with `start`, is a secret key or the recorder's
 * passphrase. `start` is all of it, or at least a mebibyte. */
bool hats_is_secret(const hats_follow_options *options, int fd, hats_bytes start);

#endif
