/* A trail's tree as another process sees it, for anchoring. It only reads, takes no lock, and works
 * whether or not a recorder is running. For that process's alarms, see status.h. */
#ifndef HATS_RECORD_HEADS_H
#define HATS_RECORD_HEADS_H

#include "base/error.h"
#include "merkle/range.h"
#include "note/ed25519.h"

/* For one thread at a time. */
typedef struct hats_trail_heads hats_trail_heads;

/* NULL on failure. */
HATS_MUST_USE hats_trail_heads *hats_heads_open(const char *directory, hats_error *error);

/* The tree of all that is durable: `tree->end` is its size, and hats_range_root gives its root. It
 * costs a few system calls. No crash changes a head that was given out, and one handle's heads
 * never go back. But after a power cut, a new handle's are behind until a recorder has started. */
HATS_MUST_USE bool hats_heads_latest(hats_trail_heads *heads, hats_range *tree, hats_error *error);

/* The entries from `begin` up to `end`, for hats_consistency_prove. Each bound is 0, a size that
 * hats_heads_latest gave to any process, or any size up to the end of the last sealed segment. It
 * fails for any other, and for one past this handle's latest head.
 *
 * Nothing is hashed again between heads of the open segment, or of the one before it if this handle
 * saw that one. Older entries are read from their segments' files. */
HATS_MUST_USE bool hats_heads_range(hats_trail_heads *heads, uint64_t begin, uint64_t end,
                                    hats_range *range, hats_error *error);

/* Accepts NULL. */
void hats_heads_close(hats_trail_heads *heads);

/* The key that signs the trail's checkpoints. Its name is the origin, from trail/identity.h. */
HATS_MUST_USE bool hats_trail_log_key_load(const char *directory, hats_ed25519_key *key,
                                           hats_error *error);

#endif
