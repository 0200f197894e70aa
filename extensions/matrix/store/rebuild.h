/* The store that Matrix's rebuild would leave behind. */
#ifndef HATS_MATRIX_STORE_REBUILD_H
#define HATS_MATRIX_STORE_REBUILD_H

#include "roots.h"
#include "source.h"

/* Gives `visit`, in key order, the pairs of `store` that a rebuild keeps and those that it derives
 * with the clock at `now` nanoseconds. It holds every tree node in memory: 8 KB a record. */
HATS_MUST_USE bool hats_cortex_rebuild(const hats_cortex_store *store,
                                       const hats_cortex_trees *trees, int64_t now,
                                       hats_pair_visitor *visit, void *context, hats_error *error);

#endif
