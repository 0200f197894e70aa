/* The trust file: whose keys count and within what limits, which trails should exist, who may erase
 * lines, and whose word dates evidence. See docs/guides/trust.md. */
#ifndef HATS_TRUST_TRUST_H
#define HATS_TRUST_TRUST_H

#include "crypto/hash.h"
#include "note/key.h"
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

/* An outage that the auditor accepts. */
typedef struct {
    int64_t since; /* before `until` */
    int64_t until;
    const char *reason;
} hats_trust_excuse;

typedef struct {
    const char *name;
    const char *signer; /* a name, which `signers` need not have */
    const char *origin;
    int64_t since;   /* INT64_MIN if unset */
    int64_t until;   /* INT64_MAX if unset */
    int64_t max_gap; /* -1 if unset */
    const hats_trust_excuse *excuses;
    size_t excuse_count;
    const hats_yaml *source;
} hats_trust_trail;

typedef struct {
    const char *name;
    uint8_t key_id[HATS_HASH_SIZE];
} hats_trust_eraser_entry;

typedef struct {
    const char *name;
    const char *certificates; /* the path of a PEM file, relative to the trust file */
    const hats_yaml *source;
} hats_trust_authority;

/* A sort of anchor is required if its count is not 0. */
typedef struct {
    const hats_note_key *witnesses; /* no two share a key */
    size_t witness_count;
    size_t quorum; /* from 1 to witness_count, if there are witnesses */
    const hats_trust_authority *authorities;
    size_t authority_count;
    int64_t max_delay; /* set even if the file has no `anchors` */
} hats_trust_anchors;

enum {
    HATS_TRUST_DEFAULT_MAX_DELAY_MS = 2 * 3600 * 1000,
    HATS_TRUST_MAX_ERASERS = 1000,
    HATS_TRUST_MAX_WITNESSES = 32,
    HATS_TRUST_MAX_AUTHORITIES = 32
};

typedef struct {
    const hats_trust_entry *entries; /* sorted by key id */
    size_t count;
    const hats_yaml *signers;       /* the list in the file, or NULL */
    bool has_trails;                /* even an empty list: then no trail is expected */
    const hats_trust_trail *trails; /* sorted by name, and then by origin */
    size_t trail_count;
    const hats_trust_eraser_entry *erasers; /* in the file's order */
    size_t eraser_count;
    hats_trust_anchors anchors;
    const hats_yaml *root;
} hats_trust;

/* Everything lives in `arena`. Errors carry a position but no file name. */
HATS_MUST_USE bool hats_trust_parse(hats_bytes text, hats_arena *arena, hats_trust *trust,
                                    hats_error *error);

/* NULL if the key is not listed. */
const hats_trust_entry *hats_trust_find(const hats_trust *trust,
                                        const uint8_t key_id[HATS_HASH_SIZE]);

bool hats_trust_allows_tenant(const hats_trust_entry *entry, const char *tenant);

/* NULL if the trail is not listed. */
const hats_trust_trail *hats_trust_find_trail(const hats_trust *trust, const char *name,
                                              const char *origin);

/* The first excuse that overlaps the time from `since` up to `until`, or NULL. `trail` may be NULL.
 */
const hats_trust_excuse *hats_trust_overlapping_excuse(const hats_trust_trail *trail, int64_t since,
                                                       int64_t until);

/* The eraser's name, or NULL if this key may not erase. */
const char *hats_trust_eraser(const hats_trust *trust, const uint8_t key_id[HATS_HASH_SIZE]);

#endif
