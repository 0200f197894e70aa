/* The trust file: whose keys count, and within what limits. See docs/guides/trust.md. */
#ifndef HATS_TRUST_TRUST_H
#define HATS_TRUST_TRUST_H

#include "crypto/hash.h"
#include "yaml/document.h"

typedef struct {
    const char *name;
    uint8_t key_id[HATS_HASH_SIZE];
    int64_t not_before; /* inclusive; INT64_MIN if unset */
    int64_t not_after;  /* inclusive; INT64_MAX if unset */
    int64_t revoked_at; /* INT64_MAX if unset */
    bool limits_tenants;
    const char *const *tenants; /* in NFC */
    size_t tenant_count;
    bool allow_unsealed;
    const hats_yaml *source; /* its entry in the file */
} hats_trust_entry;

typedef struct {
    const hats_trust_entry *entries; /* sorted by key id */
    size_t count;
    const hats_yaml *signers; /* the list in the file */
} hats_trust;

/* Everything lives in `arena`. Errors carry a position but no file name. */
HATS_MUST_USE bool hats_trust_parse(hats_bytes text, hats_arena *arena, hats_trust *trust,
                                    hats_error *error);

/* NULL if the key is not listed. */
const hats_trust_entry *hats_trust_find(const hats_trust *trust,
                                        const uint8_t key_id[HATS_HASH_SIZE]);

bool hats_trust_allows_tenant(const hats_trust_entry *entry, const char *tenant);

#endif
