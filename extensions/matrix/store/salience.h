/* The ranking state that a rebuild derives from the journal. No root and no verdict depends on it.
 */
#ifndef HATS_MATRIX_STORE_SALIENCE_H
#define HATS_MATRIX_STORE_SALIENCE_H

#include "records.h"

/* The bits of a live memory's score, a float32. */
uint32_t hats_salience_score(uint64_t accesses, uint64_t citations, uint64_t importance);

/* Gives `visit` a record for each head, and the weights if any were learnt, in no fixed order. */
HATS_MUST_USE bool hats_salience_rebuild(const hats_cortex_store *store, int64_t now,
                                         hats_pair_visitor *visit, void *context,
                                         hats_error *error);

#endif
