/* Receipts: one claim about a journal with all that proves it, as JSON. */
#ifndef HATS_JOURNAL_RECEIPT_H
#define HATS_JOURNAL_RECEIPT_H

#include "checkpoint.h"

#include <jansson.h>

typedef enum {
    HATS_CLAIM_ENTRY,         /* the journal holds this entry */
    HATS_CLAIM_LATEST,        /* and it is the bundle's latest run */
    HATS_CLAIM_NEVER_CHECKED, /* the journal holds no run of the bundle */
} hats_claim;

/* Starts as {0}. */
typedef struct {
    hats_claim claim;
    hats_buffer checkpoint;
    hats_buffer envelope; /* with `inclusion`, for a claim about an entry */
    hats_mmr_proof inclusion;
    hats_buffer bundle_id; /* with `head`, for a claim about a bundle */
    hats_smt_proof head;
} hats_receipt;

const char *hats_claim_name(hats_claim claim);
void hats_receipt_free(hats_receipt *receipt);

/* NULL if memory runs out. */
HATS_MUST_USE json_t *hats_receipt_write(const hats_receipt *receipt);

/* Checks the form alone. */
HATS_MUST_USE bool hats_receipt_read(hats_bytes text, hats_receipt *receipt, hats_error *error);

/* Fails with the reason unless the claim is proved. `*checkpoint` says as of when. */
HATS_MUST_USE bool hats_receipt_verify(const hats_receipt *receipt, const hats_ed25519_key *key,
                                       hats_checkpoint *checkpoint, hats_error *error);

#endif
