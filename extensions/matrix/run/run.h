/* Ties the envelopes of one run together: their order, and what their bodies say of each other. */
#ifndef HATS_MATRIX_RUN_RUN_H
#define HATS_MATRIX_RUN_RUN_H

#include "extensions/matrix/formats/envelope.h"
#include "extensions/matrix/intent_checks.h"

typedef struct {
    hats_record record; /* a copy */
    hats_bytes file;
    hats_bytes kind; /* this and the two ids are empty if the envelope is malformed */
    hats_bytes id;
    hats_bytes cause;
} hats_run_message;

typedef struct {
    hats_stage *stage;
    const hats_given_skill *skill;
    bool may_be_in_progress; /* it is from a snapshot */
    bool has_company;        /* other runs came with it, so the skill need not be its own */
    uint64_t skill_comparisons;

    /* Of the current run. Text lives in `arena`. */
    hats_run_message *messages;
    size_t count;
    size_t capacity;
    hats_bytes directory; /* with its slash; empty for a run that was given alone */
    hats_bytes intent_uri;
    hats_bytes intent_hash; /* of the latest intent */
    hats_bytes plan_id;     /* of the latest plan */
    hats_bytes plan_hash;
    hats_arena arena;
} hats_matrix_run;

/* A copy in the run's arena. */
HATS_MUST_USE hats_rc hats_run_keep(hats_matrix_run *run, hats_bytes text, hats_bytes *kept);

/* Checks an envelope of the current batch against those before it, and annotates it with the
 * `signed_root` that it holds: a map of `root`, `intent_id` and `is_final`. */
HATS_MUST_USE hats_rc hats_run_check_body(hats_matrix_run *run, const hats_record *record,
                                          const hats_cbor_span_map *envelope);

/* After the last message: that none is missing, repeated or out of place. */
HATS_MUST_USE hats_rc hats_run_check_order(hats_matrix_run *run);

/* Empty until a message has named it. */
hats_bytes hats_run_intent_id(const hats_matrix_run *run);

#endif
