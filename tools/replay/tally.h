/* The iterations of a replay, and whether they agree. */
#ifndef HATS_REPLAY_TALLY_H
#define HATS_REPLAY_TALLY_H

#include "base/error.h"
#include "crypto/hash.h"

typedef struct {
    uint8_t frame_hash[HATS_HASH_SIZE];
    uint8_t run_digest[HATS_HASH_SIZE];
    uint8_t result_hash[HATS_HASH_SIZE]; /* with --vary, of the whole result; otherwise zeros */
} hats_iteration;

typedef struct {
    const hats_iteration *iterations;
    size_t count; /* at least 1 */

    /* Set by hats_replay_tally_iterations. */
    const hats_iteration *usual; /* the most frequent outcome; of equals, the earliest */
    size_t matches;              /* iterations that have it */
    size_t unique_frames;
} hats_replay_tally;

HATS_MUST_USE bool hats_replay_tally_iterations(hats_replay_tally *tally, hats_error *error);

/* Makes the first iteration's outcome the usual one, however many others share it. */
void hats_replay_tally_against_first(hats_replay_tally *tally);

static inline bool hats_iterations_agree(const hats_iteration *a, const hats_iteration *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

#endif
