/* An ordered key-value store that can be read by ranges, and the ranges that each job needs. */
#ifndef HATS_MATRIX_STORE_SOURCE_H
#define HATS_MATRIX_STORE_SOURCE_H

#include "base/error.h"

/* The key and the value last until it returns. */
typedef bool hats_pair_visitor(void *context, hats_bytes key, hats_bytes value, hats_error *error);

typedef struct {
    /* Visits the keys from `from` up to but not including `to`, which is no bound if empty. */
    bool (*scan)(void *state, hats_bytes from, hats_bytes to, hats_pair_visitor *visit,
                 void *context, hats_error *error);
    void (*close)(void *state);
    void *state;
} hats_pair_source;

/* Accepts a zeroed struct. */
void hats_pair_source_close(hats_pair_source *source);

/* What the roots before and after a rebuild depend on, and no more: the journal, heads and edges,
 * the stored peaks and tree roots, and the keys alone of the first versions that decode. */
HATS_MUST_USE bool hats_cortex_scan_roots(const hats_pair_source *source, hats_pair_visitor *visit,
                                          void *context, hats_error *error);

/* Every pair but the sparse trees' nodes below their roots, which are 97% of a store. */
HATS_MUST_USE bool hats_cortex_scan_records(const hats_pair_source *source,
                                            hats_pair_visitor *visit, void *context,
                                            hats_error *error);

/* True for a key that hats_cortex_scan_records leaves out. */
bool hats_cortex_is_deep_node(hats_bytes key);

/* Those of one tree at one depth, from 1 to 256. */
HATS_MUST_USE bool hats_cortex_scan_level(const hats_pair_source *source, uint32_t tree,
                                          uint32_t depth, hats_pair_visitor *visit, void *context,
                                          hats_error *error);

#endif
