/* The kinds of H33 evidence and the checks of each, in the order of their frames. */
#ifndef HATS_H33_CATALOGUE_H
#define HATS_H33_CATALOGUE_H

#include "base/escape.h"
#include "canon/uuid.h"
#include "crypto/hash.h"
#include "plugins/support/bridge.h"

typedef enum {
    H33_BUNDLE,
    H33_REPORT,
    H33_RECEIPT,
    H33_KIND_COUNT
} h33_kind;

enum {
    H33_SCHEMA_PARSE,
    H33_TIMELINE_ORDERING,
    H33_MERKLE_ROOTS,
    H33_RECEIPT_COMMITMENTS,
    H33_FRAME_REFS_RESOLVE,
    H33_CONTINUITY_CONSISTENCY,
    H33_NO_ORPHANS,
    H33_HASH_ALGORITHMS_KNOWN,
    H33_SAME_SCOPE_ISOLATION,
    H33_SUBSTRATE_BINDINGS,
    H33_AUTHORITY,
    H33_BUNDLE_CHECKS,
    H33_MAX_CHECKS = H33_BUNDLE_CHECKS
};

enum {
    H33_ENVELOPE_KNOWN,
    H33_ENCODING_VALID,
    H33_DIGESTS_MATCH,
    H33_PAYLOAD_VALID,
    H33_SIGNATURE_VALID,
    H33_BUNDLE_MATCHES,
    H33_RECORDS_A_PASS,
    H33_REPORT_CHECKS
};

enum {
    H33_SUBSTRATE_DECODES,
    H33_VERSION_BYTE,
    H33_COMPUTATION_TYPE,
    H33_SIGNING_MESSAGE,
    H33_RECEIPT_LENGTH,
    H33_HASH_LENGTH,
    H33_DATA_MATCHES,
    H33_RECEIPT_CHECKS
};

/* The warning of a check 3 that had no payload directory. */
#define H33_BLOBS_NOT_CHECKED "H33_BLOBS_NOT_CHECKED"

typedef struct {
    const char *name;
    const char *code; /* of its failure; checks that always agree share one */
} h33_check_row;

typedef struct {
    const char *profile;  /* in the header, the frame and the result */
    const char *title;    /* for people */
    const char *marks[4]; /* the top-level members that tell the kind, then NULL */
    const h33_check_row *checks;
    size_t check_count;
} h33_kind_row;

extern const h33_kind_row hats_h33_kinds[H33_KIND_COUNT];

/* The kind that the header names. Under another reader than ours, it refuses the run. */
HATS_MUST_USE hats_rc hats_h33_header_kind(hats_stage *stage, h33_kind *kind);

/* Refuses the run if the option was given, unless the input is of the kind that it is for. */
HATS_MUST_USE hats_rc hats_h33_option_is_for(hats_stage *stage, const char *option, h33_kind wanted,
                                             h33_kind actual);

/* The batch() of a stage that works from the header and from facts. */
hats_rc hats_h33_ignore_records(hats_stage *stage, void *instance,
                                const hats_record *const *records, size_t count);

/* One check as it runs. It has passed if it has run and has not failed. */
typedef struct {
    hats_stage *stage;
    const h33_check_row *row;
    bool has_run;
    bool has_failed;
    uint64_t examined;
    const char *failure_mode; /* may be NULL */
} h33_check;

/* Sets up the checks of a kind, none of them run. */
void hats_h33_prepare(hats_stage *stage, h33_kind kind, h33_check checks[H33_MAX_CHECKS]);

/* Marks a check as run on one item, and returns it. */
h33_check *hats_h33_begin(h33_check *check);

/* Fails the check with a finding, whose code, severity and flags this fills in. */
HATS_MUST_USE hats_rc hats_h33_fail(h33_check *check, hats_finding finding);

/* The SHA3-256 of a file, named as for hats_host.open_stream; it can give HATS_UNAVAILABLE. */
HATS_MUST_USE hats_rc hats_h33_hash_file(hats_stage *stage, const hats_value *path,
                                         const char *inside, uint8_t digest[HATS_HASH_SIZE]);

#endif
