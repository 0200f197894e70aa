/* Whom the user trusts, from --key, --signer and --trust. */
#ifndef HATS_TRUST_TRUSTED_H
#define HATS_TRUST_TRUSTED_H

#include "plugins/support/bridge.h"
#include "trust/trust.h"

typedef struct {
    hats_arena arena;
    bool is_configured; /* any of the three was given, even a file that lists nobody */
    hats_trust listed;
    uint8_t (*flagged)[HATS_HASH_SIZE];
    size_t flagged_count;
} hats_trusted;

/* Free `arena` afterwards, whatever this returns. */
HATS_MUST_USE hats_rc hats_trusted_read(hats_stage *stage, hats_trusted *trusted);

/* The file's entry for a key; else, if a flag gave it, an entry with no name and no limits; or
 * NULL. */
const hats_trust_entry *hats_trusted_find(const hats_trusted *trusted,
                                          const uint8_t key_id[HATS_HASH_SIZE]);

/* Reports a failure, and answers "trusted?" with no. */
HATS_MUST_USE hats_rc hats_distrust(hats_stage *stage, hats_finding finding, const char *answer);

#endif
