/* The two sorts of anchor, as the stages `anchor` and `trust` both speak of them. */
#ifndef HATS_SUPPORT_ANCHOR_SORTS_H
#define HATS_SUPPORT_ANCHOR_SORTS_H

#include "trust/trust.h"

#define HATS_NEVER INT64_MAX

typedef enum {
    HATS_BY_WITNESSES,
    HATS_BY_AUTHORITY,
    HATS_ANCHOR_SORTS
} hats_anchor_sort;

/* Witnesses cosign trees, so they are asked of trails alone. */
static inline bool hats_anchor_is_required(const hats_trust *trust, hats_anchor_sort sort,
                                           bool is_trail) {
    return sort == HATS_BY_AUTHORITY ? trust->anchors.authority_count > 0
                                     : is_trail && trust->anchors.witness_count > 0;
}

static inline bool hats_any_anchor_is_required(const hats_trust *trust, bool is_trail) {
    return hats_anchor_is_required(trust, HATS_BY_WITNESSES, is_trail) ||
           hats_anchor_is_required(trust, HATS_BY_AUTHORITY, is_trail);
}

/* The reader's field for a segment's file of this sort. `anchor` gives a record the time of its own
 * valid anchor as an annotation of the same name. */
static inline const char *hats_anchor_field(hats_anchor_sort sort) {
    return sort == HATS_BY_AUTHORITY ? "stamp" : "checkpoint";
}

static inline const char *hats_anchor_noun(hats_anchor_sort sort) {
    return sort == HATS_BY_AUTHORITY ? "time stamp" : "checkpoint";
}

#endif
