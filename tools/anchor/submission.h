/* One add-checkpoint request to a witness, and what its answer means. */
#ifndef HATS_ANCHOR_SUBMISSION_H
#define HATS_ANCHOR_SUBMISSION_H

#include "peer.h"

typedef enum {
    HATS_WITNESS_COSIGNED,
    HATS_WITNESS_HOLDS_ANOTHER_SIZE, /* than the old tree's */
    HATS_WITNESS_HOLDS_ANOTHER_TREE, /* of that size */
} hats_witness_verdict;

/* Starts as {0}. The caller frees `request`. */
typedef struct {
    hats_range tree; /* that was offered */
    hats_buffer request;
    hats_signed_note note; /* within `request` */
    hats_witness_verdict verdict;
    uint64_t held_size; /* by the witness's word, after the request */
    hats_bytes line;    /* if it cosigned: its line, which holds; until the peer's next request */
    uint64_t time;      /* of that line */
} hats_submission;

/* Offers the tree that `added` makes of `old`. Both must be durable. False for any other answer. */
HATS_MUST_USE bool hats_submit(const hats_anchor_peer *peer, const hats_range *old,
                               const hats_range *added, hats_submission *submission,
                               hats_error *error);

#endif
