/* What the files behind journal.h share. */
#ifndef HATS_JOURNAL_INTERNAL_H
#define HATS_JOURNAL_INTERNAL_H

#include "frames.h"
#include "journal.h"
#include "state.h"

typedef struct {
    const char *directory;
    const char *journal;
    const char *secret_key;
    const char *public_key;
    const char *derived;
    const char *db;
    const char *db_rollback; /* SQLite's; it outlives an update only if that was interrupted */
    const char *new_db;
    const char *drifted_db;
    const char *stamp;
} hats_journal_paths;

struct hats_journal {
    hats_journal_options options;
    hats_arena arena;
    hats_journal_paths paths;
    hats_journal_file file;
    bool is_writable;
    hats_ed25519_key key;
    hats_ed25519_key secret_key;
    hats_buffer first_envelope;
    hats_journal_entry first;
    hats_journal_state state;
    uint8_t root_before_run[HATS_HASH_SIZE]; /* and before the files that go in with it */

    /* The entry whose hash is known without a proof: the one before the last one read. */
    uint64_t known_seq;
    uint8_t known_hash[HATS_HASH_SIZE];
};

/* ---- journal.c ---- */

/* With no file open yet. NULL on failure. */
HATS_MUST_USE hats_journal *
hats_journal_new(const char *directory, const hats_journal_options *options, hats_error *error);

/* Opens and locks the file, for writing if that is wanted and allowed, and reads its first entry.
 */
HATS_MUST_USE bool hats_journal_lock(hats_journal *journal, bool wants_to_write, hats_error *error);

HATS_PRINTF(2, 3) void hats_journal_note(const hats_journal *journal, const char *format, ...);

/* Turns a failure to read the derived state into advice. Always false. */
bool hats_journal_distrust(const hats_journal *journal, hats_error *error);

/* ---- append.c ---- */

/* Completes and signs `entry` as the next one, applies it to `state`, and appends its frame. */
HATS_MUST_USE bool hats_journal_seal(hats_journal_state *state, const hats_ed25519_key *key,
                                     hats_journal_entry entry, hats_buffer *frames,
                                     hats_error *error);

/* ---- stamp.c: a note of how the two files stood when they were last known to agree ---- */

void hats_journal_stamp_write(const hats_journal *journal);
void hats_journal_stamp_remove(const hats_journal *journal);
bool hats_journal_stamp_holds(const hats_journal *journal);

/* ---- walk.c ---- */

typedef struct {
    /* Called after each entry, and once after the last, while signatures are still being checked.
     */
    void (*after_entry)(void *context);
    bool (*after_last)(void *context, hats_error *error);
    void *context;
} hats_walk_hooks;

/* Checks every entry and applies it to the empty `journal->state`, whose `size` then tells where
 * any torn tail starts. */
HATS_MUST_USE bool hats_journal_walk(hats_journal *journal, const hats_walk_hooks *hooks,
                                     hats_error *error);

/* ---- rebuild.c ---- */

/* Leaves in `journal->state` what the journal gives, in the new database or in a temporary one. */
HATS_MUST_USE bool hats_journal_survey(hats_journal *journal, bool is_temporary,
                                       const hats_checkpoint *checkpoint,
                                       hats_rebuild_report *report, bool *is_last_cut,
                                       hats_error *error);

/* Sets a torn tail aside, puts the new database in the place of the old, and closes the state. */
HATS_MUST_USE bool hats_journal_adopt(hats_journal *journal, const hats_rebuild_report *report,
                                      hats_error *error);

/* Closes the state and removes the new database, if there is one. */
void hats_journal_abandon(hats_journal *journal);

void hats_journal_note_torn_tail(const hats_journal *journal, const hats_rebuild_report *report);

#endif
