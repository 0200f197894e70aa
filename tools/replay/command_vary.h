/* The iterations of `hats replay --vary`. */
#ifndef HATS_REPLAY_COMMAND_VARY_H
#define HATS_REPLAY_COMMAND_VARY_H

#include "cli/session.h"
#include "tally.h"
#include "trial.h"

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
