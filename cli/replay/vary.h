/* The iterations of `hats replay --vary`. */
#ifndef HATS_CLI_REPLAY_VARY_H
#define HATS_CLI_REPLAY_VARY_H

#include "replay/tally.h"
#include "replay/trial.h"
#include "session.h"

/* Starts as {0}. */
typedef struct {
    hats_variations variations;
    bool has_changed[HATS_MOST_VARIATIONS];
    hats_trial_outcome baseline;
    hats_trial_outcome divergent; /* the first that differs; its result is NULL if none does */
} hats_varied;

/* Runs `count` iterations, going round `varied->variations`. An error of the baseline is the
 * replay's; one that only a variation brings is a difference. */
HATS_MUST_USE bool hats_vary(hats_varied *varied, const hats_session *session,
                             const hats_input *input, hats_iteration *iterations, size_t count,
                             hats_error *error);
void hats_varied_free(hats_varied *varied);

#endif
