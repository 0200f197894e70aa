/* Reads a bundle that something else is about to rely on, and stops at its first fault; `hats
 * verify` lists them all. Whether the keys are the right ones is for the caller to judge. */
#ifndef HATS_BUNDLE_INTACT_H
#define HATS_BUNDLE_INTACT_H

#include "bundle/read.h"

typedef enum {
    /* Enough to show what was signed: every index, link, hash and span, the seal's count, and the
     * last signature, which covers all of those. That is the seal's or, with no seal, the last
     * node's, and it is passed over if its key is not at hand. A fault of the signer's own, such as
     * times out of order, does not count: refusing it would let a rewrite that mends it go unseen.
     */
    HATS_INTACT_AS_RECORD,

    /* Enough to sign on top of: also a seal, every key and signature, times in order, and no span
     * without its digests. */
    HATS_INTACT_TO_SIGN,
} hats_intact_purpose;

typedef struct {
    hats_intact_purpose purpose;
    uint32_t jobs;                     /* 0 counts as 1 */
    const hats_public_key *extra_keys; /* they follow the bundle's own in the key list */
    size_t extra_key_count;
    const char *consequence; /* for the message of a fault, such as "nothing was signed" */

    /* Either may be NULL. What they are shown holds only once the check returns true. `key_id` is
     * NULL if the node's key is not at hand. */
    bool (*header)(void *context, const hats_bundle_header *header, hats_error *error);
    bool (*node)(void *context, const hats_bundle_entry *node, const uint8_t *key_id,
                 hats_error *error);
    void *context;
} hats_intact_request;

typedef struct {
    bool is_rejected; /* on failure: it reads as a bundle, but not as an intact one */
    hats_bundle_summary summary;
    uint8_t seal_key_id[HATS_HASH_SIZE]; /* zeros unless the seal's signatures were verified */
    uint64_t unsigned_members;
} hats_intact_result;

/* Errors are those of hats_bundle_read. */
HATS_MUST_USE bool hats_bundle_check_intact(const hats_bundle_input *input,
                                            const hats_intact_request *request,
                                            hats_intact_result *result, hats_error *error);

/* The same for a seekable file, packed or not, which errors then name. */
HATS_MUST_USE bool hats_bundle_check_file_intact(int fd, const char *name, hats_cpu cpu,
                                                 const hats_intact_request *request,
                                                 hats_intact_result *result, hats_error *error);

#endif
