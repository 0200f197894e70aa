/* Checks an earlier bundle whole before anything is signed on top of it: every link, hash, span and
 * signature, and the seal. It stops at the first fault; `hats verify` lists them all. Whether the
 * key that sealed it is the right one is for the caller to judge. */
#ifndef HATS_SEAL_PRODUCER_AUDIT_H
#define HATS_SEAL_PRODUCER_AUDIT_H

#include "bundle/read.h"

typedef struct {
    int fd;
    const char *name;
    hats_cpu cpu;
    uint32_t jobs;
    const hats_public_key *extra_keys; /* they follow the bundle's own in the key list */
    size_t extra_key_count;

    /* Either may be NULL. What they are shown is checked only once hats_earlier_bundle_check
     * returns true. */
    bool (*header)(void *context, const hats_bundle_header *header, hats_error *error);
    bool (*node)(void *context, const hats_bundle_entry *node, const uint8_t *key_id,
                 hats_error *error);
    void *context;
} hats_earlier_bundle_request;

typedef struct {
    bool is_rejected; /* on failure: it reads as a bundle, but not as an intact and sealed one */
    uint8_t content_hash[HATS_HASH_SIZE];
    uint8_t seal_key_id[HATS_HASH_SIZE];
    uint64_t unsigned_members;
} hats_earlier_bundle_result;

HATS_MUST_USE bool hats_earlier_bundle_check(const hats_earlier_bundle_request *request,
                                             hats_earlier_bundle_result *result, hats_error *error);

#endif
