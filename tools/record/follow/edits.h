/* Tells a log that was edited from one that was emptied and has filled again. */
#ifndef HATS_FOLLOW_EDITS_H
#define HATS_FOLLOW_EDITS_H

#include "fingerprint.h"

/* Whether a plain file of `size` bytes is at least half as long as what `print` is of, and still
 * has most of its start or half of its last lines. A shared header line is not enough. */
bool hats_is_edit_of(const hats_fingerprint *print, int fd, uint64_t size);

#endif
