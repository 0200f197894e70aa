/* Whom the user trusts, from --key, --signer and --trust. */
#ifndef HATS_TRUST_ANCHORS_H
#define HATS_TRUST_ANCHORS_H

#include "plugins/support/bridge.h"
#include "trust/trust.h"

typedef struct {
    hats_arena arena;
    bool is_configured; /* any of the three was given, even a file that lists nobody */
    hats_trust listed;
    uint8_t (*flagged)[HATS_HASH_SIZE];
    size_t flagged_count;
} hats_anchors;

/* Free `arena` afterwards, whatever this returns. */
HATS_MUST_USE hats_rc hats_anchors_read(hats_stage *stage, hats_anchors *anchors);

/* The file's entry for a key; else, if a flag gave it, an entry with no name and no limits; or
 * NULL. */
const hats_trust_entry *hats_anchors_find(const hats_anchors *anchors,
                                          const uint8_t key_id[HATS_HASH_SIZE]);

#endif
