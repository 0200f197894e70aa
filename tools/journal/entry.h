/* What a journal's entries hold, and what each kind adds to the derived state. */
#ifndef HATS_JOURNAL_ENTRY_H
#define HATS_JOURNAL_ENTRY_H

#include "base/hex.h"
#include "hashes.h"
#include "shape.h"

enum {
    HATS_JOURNAL_VERSION = 1
};

/* The first entry. */
typedef struct {
    int64_t version;
    hats_bytes origin; /* the journal's name in checkpoints */
    hats_bytes public_key;
} hats_open_details;

/* A pipeline, trust, rule or public key file. */
typedef struct {
    hats_bytes sha256;
    hats_bytes contents;
} hats_file_details;

/* The items of a run's lists. */
typedef struct {
    hats_bytes id;
    hats_bytes version;
    hats_bytes sha256;
} hats_run_stage;

typedef struct {
    hats_bytes name;
    hats_bytes value; /* absent for a switch */
} hats_run_option;

/* The parameter under which a run's files list, by its content hash, the bundle that a verified one
 * follows in a series. */
#define HATS_FILE_PREVIOUS "previous"

typedef struct {
    hats_bytes stage;     /* absent for the pipeline file and the previous bundle */
    hats_bytes parameter; /* the option or setting that named it */
    hats_bytes path;      /* absent for a pipeline of the installation */
    hats_bytes sha256;
    int64_t entry; /* the one that keeps its contents, if any does */
} hats_run_file;

extern const hats_shape hats_run_stage_item;
extern const hats_shape hats_run_option_item;
extern const hats_shape hats_run_file_item;

typedef struct {
    int64_t logical_timestamp;
    int64_t exit_code;
    hats_bytes status;
    hats_bytes input;
    hats_bytes verifier_version;
    hats_shape_list codes;
    hats_shape_list signers;
    hats_shape_list stages;
    hats_shape_list options;
    hats_shape_list files;

    /* Each is absent where the run did not establish it. */
    hats_bytes input_sha256;
    hats_bytes proof_profile;
    hats_bytes bundle_id;
    hats_bytes session_id;
    hats_bytes tenant_id;
    int64_t nodes_total;
    hats_bytes head_hash;
    hats_bytes content_hash;
    hats_bytes frame_hash;
    hats_bytes run_digest;
    hats_bytes pipeline_digest;

    /* The journal's own. */
    hats_shape_list extends; /* the runs that this one had to continue */
    hats_bytes advances;     /* HATS_HEAD_VERIFIED if it became that head */
    hats_bytes root_before;
    hats_bytes run_seed;
} hats_run_details;

typedef enum {
    HATS_ENTRY_OPEN,
    HATS_ENTRY_FILE,
    HATS_ENTRY_RUN,
    HATS_ENTRY_KINDS
} hats_journal_entry_kind;

typedef struct {
    int64_t seq; /* from 0 */
    hats_journal_entry_kind kind;
    hats_bytes actor;
    hats_bytes prev;  /* the hash of the entry before; absent in the first */
    hats_bytes log;   /* the log root before this entry */
    hats_bytes heads; /* the roots of the two trees after it */
    hats_bytes edges;
    union {
        hats_open_details open;
        hats_file_details file;
        hats_run_details run;
    } as;
} hats_journal_entry;

/* Receives what an entry adds to the derived state, and keeps its own note of any failure. */
typedef struct hats_journal_effects {
    void (*label)(struct hats_journal_effects *effects, const char *name, hats_bytes value);
    void (*head)(struct hats_journal_effects *effects, const hats_journal_link *link,
                 hats_bytes status);
    void (*edge)(struct hats_journal_effects *effects, const hats_journal_link *link);
} hats_journal_effects;

typedef struct {
    const char *name;
    const hats_shape *details;
    bool (*check)(const hats_journal_entry *entry,
                  hats_error *error); /* what needs no other entry */
    void (*derive)(const hats_journal_entry *entry, hats_journal_effects *effects);
} hats_journal_entry_kind_row;

/* The replay-invariant test walks this table, and fails for a kind that it never wrote. */
extern const hats_journal_entry_kind_row hats_journal_entry_kinds[HATS_ENTRY_KINDS];

/* Names the place in a series of a bundle that follows the content hash `previous`: the label
 * "place" of a run that advances. Bundles whose session is just their id count as being of one
 * session. */
hats_hex32_text hats_series_place(const hats_run_details *run,
                                  const uint8_t previous[HATS_HASH_SIZE]);

/* Appends the payload. */
void hats_journal_entry_write(const hats_journal_entry *entry, hats_buffer *out);

/* Reads the entry in an envelope, without checking the signature. It points into `envelope`. */
HATS_MUST_USE bool hats_journal_entry_read(hats_bytes envelope, hats_journal_entry *entry,
                                           hats_error *error);

/* The entry in an envelope as one flat object, with its hash as `entry_hash`. NULL on failure. */
HATS_MUST_USE json_t *hats_journal_entry_show(hats_bytes envelope, hats_error *error);

HATS_MUST_USE bool hats_run_seed(const hats_run_details *run, hats_bytes actor,
                                 uint8_t seed[HATS_HASH_SIZE], hats_error *error);

#endif
