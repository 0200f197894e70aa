/* The report keys that the user has pinned with --trust, --signer and --key. */
#ifndef HATS_H33_ANCHORS_H
#define HATS_H33_ANCHORS_H

#include "catalogue.h"
#include "trust/trust.h"

typedef struct {
    bool is_given;       /* one of the three flags, even if it pins nothing */
    hats_trust file;     /* empty without --trust */
    const uint8_t *pins; /* the fingerprints from the other two, run together */
    size_t pin_count;
} h33_anchors;

/* Everything lives in `arena`. */
HATS_MUST_USE hats_rc hats_h33_anchors_read(hats_stage *stage, hats_arena *arena,
                                            h33_anchors *anchors);

bool hats_h33_is_pinned_by_flag(const h33_anchors *anchors,
                                const uint8_t fingerprint[HATS_HASH_SIZE]);

#endif
