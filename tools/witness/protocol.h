/* A witness's answers, by C2SP's tlog-witness. Nothing here touches the network. Any number of
 * threads and processes may ask at once. */
#ifndef HATS_WITNESS_PROTOCOL_H
#define HATS_WITNESS_PROTOCOL_H

#include "witness.h"

/* Starts as {0}. The caller frees the body. */
typedef struct {
    uint32_t status; /* of HTTP */
    hats_buffer body;
} hats_witness_answer;

/* Both are false only if the witness itself is in trouble, and a refusal is an answer. `now` is in
 * seconds. Whatever an answer says is durable. */
HATS_MUST_USE bool hats_witness_add_checkpoint(const hats_witness *witness, hats_bytes body,
                                               uint64_t now, hats_witness_answer *answer,
                                               hats_error *error);
HATS_MUST_USE bool hats_witness_get_checkpoint(const hats_witness *witness, const uint8_t id[32],
                                               hats_witness_answer *answer, hats_error *error);

/* Gives the answer this status and one line of text. Always true. */
bool hats_witness_refuse(hats_witness_answer *answer, uint32_t status, const char *why);

#endif
