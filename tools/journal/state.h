/* The derived state, and the one way in which an entry changes it. Appending and rebuilding both
 * come through here. After a failure a state can only be closed. */
#ifndef HATS_JOURNAL_STATE_H
#define HATS_JOURNAL_STATE_H

#include "db.h"
#include "entry.h"
#include "merkle/trie.h"

typedef struct {
    hats_db *db;
    const char *name;
    hats_trie trie;
    hats_buffer page; /* the last one read */
} hats_journal_state_tree;

/* It points into itself, so it must not be moved. */
typedef struct {
    hats_db db;
    hats_smt_rules tree_rules;
    hats_journal_state_tree heads;
    hats_journal_state_tree edges;
    hats_mmr log;
    hats_journal_roots roots;
    uint8_t last_hash[HATS_HASH_SIZE];
    uint64_t size; /* of the journal file up to here */
} hats_journal_state;

/* The state before any entry, with `db` not yet open. */
void hats_journal_state_init(hats_journal_state *state);
void hats_journal_state_close(hats_journal_state *state);

/* Takes up what `db` holds. `last` is the journal's last entry, whose signature vouches for all
 * that is read from the three trees from now on. */
HATS_MUST_USE bool hats_journal_state_resume(hats_journal_state *state,
                                             const hats_journal_entry *last, hats_bytes envelope,
                                             uint64_t size, hats_error *error);

/* An entry goes in by two steps, because it states the tree roots that the first one gives. */
HATS_MUST_USE bool hats_journal_state_derive(hats_journal_state *state,
                                             const hats_journal_entry *entry, hats_error *error);
HATS_MUST_USE bool hats_journal_state_extend(hats_journal_state *state,
                                             hats_journal_entry_kind kind, hats_bytes envelope,
                                             hats_error *error);

/* Writes what is still only in memory. The caller commits. */
HATS_MUST_USE bool hats_journal_state_save(hats_journal_state *state, hats_error *error);

hats_mmr_store hats_journal_state_log_store(hats_journal_state *state);

#endif
