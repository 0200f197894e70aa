/* A journal directory: one signed file that is the record, and state derived from it.
 * An open journal holds a lock that every other process and thread waits for. */
#ifndef HATS_JOURNAL_JOURNAL_H
#define HATS_JOURNAL_JOURNAL_H

#include "entry.h"
#include "receipt.h"

#define HATS_JOURNAL_FILE "journal.hats"
#define HATS_JOURNAL_SECRET_KEY "journal.key"
#define HATS_JOURNAL_PUBLIC_KEY "journal.pub.pem"

typedef struct hats_journal hats_journal;

/* Zero is the default for every member. */
typedef struct {
    uint32_t jobs;
    void (*note)(const char *message); /* told of a torn entry and the like */
    void (*progress)(void *context, uint64_t done, uint64_t total); /* on one thread at a time */
    void *progress_context;
} hats_journal_options;

/* Makes the directory if need be. A key that it already has is used. `origin` may be NULL. */
HATS_MUST_USE bool hats_journal_create(const char *directory, const char *actor, const char *origin,
                                       hats_error *error);

typedef enum {
    HATS_JOURNAL_READ,
    HATS_JOURNAL_SIGN,   /* also needs the secret key */
    HATS_JOURNAL_APPEND, /* also needs to write */
} hats_journal_access;

/* If any file changed since it was last closed, this checks all of the journal first. It rebuilds
 * derived state that is missing or behind, and fails on state that contradicts the journal.
 * NULL on failure. */
HATS_MUST_USE hats_journal *hats_journal_open(const char *directory, hats_journal_access access,
                                              const hats_journal_options *options,
                                              hats_error *error);
void hats_journal_close(hats_journal *journal);

const hats_journal_roots *hats_journal_current_roots(const hats_journal *journal);
const hats_journal_entry *hats_journal_first_entry(const hats_journal *journal);
const hats_ed25519_key *hats_journal_public_key(const hats_journal *journal);

/* ---- Appending. What returned true is on disk. After a failure, only close the journal. ---- */

enum {
    HATS_KEPT_FILE_MOST = 8 * 1024 * 1024
};

/* Finds or appends the entry that holds these contents. */
HATS_MUST_USE bool hats_journal_keep_file(hats_journal *journal, hats_bytes contents, int64_t *seq,
                                          hats_error *error);

typedef struct {
    int64_t seq;
    uint8_t entry_hash[HATS_HASH_SIZE];
    uint8_t run_seed[HATS_HASH_SIZE];
    uint8_t root[HATS_HASH_SIZE];
} hats_appended_run;

/* Fills in `root_before` and `run_seed` itself. */
HATS_MUST_USE bool hats_journal_append_run(hats_journal *journal, const hats_run_details *run,
                                           hats_appended_run *appended, hats_error *error);

/* ---- Reading. Every entry and head is checked against the roots that the last entry signs. ----
 */

/* Replaces the contents of `envelope`, into which `entry` then points. */
HATS_MUST_USE bool hats_journal_get_entry(hats_journal *journal, uint64_t seq,
                                          hats_buffer *envelope, hats_journal_entry *entry,
                                          hats_error *error);

/* A label with a value from `least` to `most`, in bytewise order. */
typedef struct {
    const char *name;
    const char *least;
    const char *most;
} hats_label_range;

enum {
    HATS_LABEL_RANGES_MOST = 8
};

typedef bool hats_journal_entry_visitor(void *context, const hats_journal_entry *entry,
                                        hats_bytes envelope, hats_error *error);

/* Visits the last `limit` entries that have all the labels, newest first. */
HATS_MUST_USE bool hats_journal_find(hats_journal *journal, const hats_label_range *labels,
                                     size_t label_count, uint64_t limit,
                                     hats_journal_entry_visitor *visit, void *context,
                                     hats_error *error);

/* The version of a bundle that verified last, which every later one must continue, whoever signs
 * it. */
typedef struct {
    int64_t seq; /* HATS_NO_COUNT if none has */
    int64_t nodes;
    uint8_t content_hash[HATS_HASH_SIZE];
} hats_verified_head;

HATS_MUST_USE bool hats_journal_verified_head(hats_journal *journal, hats_bytes bundle_id,
                                              hats_verified_head *head, hats_error *error);

/* ---- Proofs, which need the secret key ---- */

HATS_MUST_USE bool hats_journal_checkpoint(const hats_journal *journal, bool with_state,
                                           hats_buffer *out, hats_error *error);
HATS_MUST_USE bool hats_journal_prove_entry(hats_journal *journal, uint64_t seq,
                                            hats_receipt *receipt, hats_error *error);

/* The bundle's latest run, or that it has none. */
HATS_MUST_USE bool hats_journal_prove_bundle(hats_journal *journal, hats_bytes bundle_id,
                                             hats_receipt *receipt, hats_error *error);

/* ---- Rebuilding ---- */

typedef enum {
    HATS_DERIVED_CURRENT,
    HATS_DERIVED_MISSING,
    HATS_DERIVED_BEHIND,  /* right for fewer entries */
    HATS_DERIVED_AHEAD,   /* made from entries that the journal no longer has */
    HATS_DERIVED_DRIFTED, /* not what the journal gives */
} hats_derived_condition;

typedef struct {
    bool is_verify_only;
    const hats_checkpoint *checkpoint; /* that the journal must extend, or NULL */
    const hats_ed25519_key *key;       /* that the journal must have, or NULL */
} hats_rebuild_request;

typedef struct {
    hats_derived_condition derived;
    /* The root that the derived state held, or if that is missing or behind, the one that the last
     * entry signs. */
    bool has_pre;
    uint8_t pre[HATS_HASH_SIZE];
    hats_journal_roots post;
    uint64_t torn_bytes;
    hats_error drift;    /* if it is ahead or has drifted, the first entry or row that shows it */
    hats_error mismatch; /* why the checkpoint or key does not fit; an empty message if they do */
} hats_rebuild_report;

/* Fails if the journal is damaged or cannot be worked on; all else is in the report. Nothing is
 * changed if the checkpoint or key does not fit. */
HATS_MUST_USE bool hats_journal_rebuild(const char *directory, const hats_rebuild_request *request,
                                        const hats_journal_options *options,
                                        hats_rebuild_report *report, hats_error *error);

#endif
