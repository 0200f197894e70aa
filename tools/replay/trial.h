/* One run of a pipeline in a fresh process, under a variation. The process is hats-trial, in the
 * private directory: see replay/trial_main.c. */
#ifndef HATS_REPLAY_TRIAL_H
#define HATS_REPLAY_TRIAL_H

#include "variation.h"

#include "crypto/hash.h"

#include <hats/hats.h>
#include <jansson.h>

/* Starts as {0}. */
typedef struct {
    hats_buffer words;     /* the flags and operand, as for `hats verify`; each ends with a NUL */
    const char *directory; /* to run in, or NULL */
    const hats_input *standard_input; /* or NULL */
    uint32_t flags;                   /* as in hats_request */
    uint32_t seconds;                 /* after which it is stopped; 0 for never */
} hats_trial;

void hats_trial_add_word(hats_trial *trial, const char *word);
void hats_trial_add_flag(hats_trial *trial, const char *name, const char *value);

/* Starts as {0}. */
typedef struct {
    json_t *result; /* if the process died, an ERROR with exit code 4 that says how */
    hats_buffer frame;
    uint8_t hash[HATS_HASH_SIZE]; /* of the frame and the whole result, wording and facts too */
} hats_trial_outcome;

/* False only if the process could not be run. Free `outcome` whatever this returns. */
HATS_MUST_USE bool hats_trial_run(const hats_trial *trial, const hats_variation *variation,
                                  hats_trial_outcome *outcome, hats_error *error);
void hats_trial_outcome_free(hats_trial_outcome *outcome);

/* Where two results that are not errors first part ways. Its text is theirs. */
hats_difference hats_trial_difference(const json_t *first, const json_t *second);

#endif
