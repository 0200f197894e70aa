/* Whether a checkpoint or a time stamp is an anchor under the trust file. Link hats_anchor_files.
 */
#ifndef HATS_SUPPORT_ANCHOR_FILES_H
#define HATS_SUPPORT_ANCHOR_FILES_H

#include "plugins/support/bridge.h"
#include "stamp/stamp.h"
#include "trust/trust.h"

/* Starts as {0}. */
typedef struct {
    const hats_trust_anchors *listed;
    hats_stamp_authority *authorities[HATS_TRUST_MAX_AUTHORITIES];
} hats_anchor_judge;

/* Reads the certificates that the stage's option "trust" names. `listed` must outlive the judge.
 * Close it whatever this returns. */
HATS_MUST_USE hats_rc hats_anchor_judge_open(hats_stage *stage, const hats_trust_anchors *listed,
                                             hats_anchor_judge *judge);
void hats_anchor_judge_close(hats_anchor_judge *judge);

typedef enum {
    HATS_ANCHOR_INVALID, /* malformed, about other content, or wrongly signed */
    HATS_ANCHOR_NONE,    /* short of the quorum, or from no listed authority */
    HATS_ANCHOR_VALID,
} hats_anchor_verdict;

typedef struct {
    hats_anchor_verdict verdict;
    hats_phrase_text why;  /* unless it is valid: a phrase such as "it is for another origin" */
    int64_t time;          /* if it is valid: by when the content existed */
    size_t authority;      /* for a valid stamp: its place in the trust file */
    int64_t signer_expiry; /* and the end of its signer's certificate */
} hats_anchor;

/* What a checkpoint must say. */
typedef struct {
    const char *origin;
    uint64_t size;
    const uint8_t *root; /* NULL for a caller that is only choosing which segments to check */
} hats_anchored_tree;

HATS_MUST_USE hats_rc hats_judge_checkpoint(hats_stage *stage, const hats_anchor_judge *judge,
                                            hats_bytes file, hats_anchored_tree tree,
                                            hats_anchor *anchor);

HATS_MUST_USE hats_rc hats_judge_stamp(hats_stage *stage, const hats_anchor_judge *judge,
                                       hats_bytes file, const uint8_t seal_digest[HATS_HASH_SIZE],
                                       hats_anchor *anchor);

#endif
