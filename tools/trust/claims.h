/* What a trail's directory says about itself. Nothing here is verified. */
#ifndef HATS_TRUST_CLAIMS_H
#define HATS_TRUST_CLAIMS_H

#include "base/error.h"
#include "trail/head.h"

typedef struct {
    uint8_t id[HATS_HASH_SIZE];
    uint64_t segment_count; /* 0 if only the recorder names it, for its next segment */
    uint64_t first_segment;
} hats_claimed_key;

/* Starts as {0}. */
typedef struct {
    hats_trail_names names;
    hats_claimed_key keys[HATS_BUNDLE_MAX_KEYS]; /* in order of first use */
    size_t key_count;
} hats_trail_claims;

/* From the heads of the segments, and from the recorder's identity if that can be read. On success
 * there is at least one key. Errors name the directory or a file. */
HATS_MUST_USE bool hats_trail_claims_read(const char *directory, hats_trail_claims *claims,
                                          hats_error *error);

#endif
