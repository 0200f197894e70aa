/* Uses of revoked keys, and which of them an anchor shows to be older than the revocation. */
#ifndef HATS_TRUST_REVOCATION_H
#define HATS_TRUST_REVOCATION_H

#include "trusted.h"

#include "plugins/support/anchor_sorts.h"

typedef struct {
    const hats_trust_entry *entry;
    /* For each sort: the records before this index have an anchor from before the revocation. */
    uint64_t dated_before[HATS_ANCHOR_SORTS];
} trust_revoked_key;

typedef struct {
    hats_record record;
    size_t key; /* its place among the revoked keys */
} trust_revoked_use;

/* Starts as {.trust = ...}. */
typedef struct {
    const hats_trust *trust;
    hats_arena arena;
    trust_revoked_key *keys;
    size_t key_count;
    size_t key_capacity;
    trust_revoked_use *uses; /* those that wait for finish() */
    size_t use_count;
    size_t use_capacity;
} trust_revocations;

/* For every record in turn. `entry` is that of its key, or NULL. */
HATS_MUST_USE hats_rc trust_revocations_note(hats_stage *stage, trust_revocations *self,
                                             const hats_record *record,
                                             const hats_trust_entry *entry);

/* Whether the key of a bundle's seal, which has been noted, may still be relied on for it. */
bool trust_revocations_allow_seal(hats_stage *stage, const trust_revocations *self,
                                  const hats_record *seal, const hats_trust_entry *entry);

HATS_MUST_USE hats_rc trust_revocations_finish(hats_stage *stage, const trust_revocations *self);
void trust_revocations_free(trust_revocations *self);

#endif
