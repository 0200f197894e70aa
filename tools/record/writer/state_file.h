/* The bytes of .recorder/state, which is a draft's write-ahead log. Its first record says where the
 * sealed segments end. Each later one is a commit: the entries of the open chunk that are new, the
 * marks that changed, and how much of .recorder/chunks counts. Entries of a chunk that filled up
 * between two commits are never written here. */
#ifndef HATS_RECORD_STATE_FILE_H
#define HATS_RECORD_STATE_FILE_H

#include "draft.h"

/* Appends a file that holds all of the draft, or a record for the end of one of `file_size` bytes
 * that holds the draft as it was last settled. */
void hats_state_append_whole(hats_buffer *out, hats_draft *draft);
void hats_state_append_commit(hats_buffer *out, hats_draft *draft, uint64_t file_size);

/* Fills a draft that is {0}. `*sound_size` leaves out a last record that a crash tore. An error
 * that is no fault is a phrase that says what is damaged. */
HATS_MUST_USE bool hats_state_parse(hats_bytes file, hats_draft *draft, uint64_t *sound_size,
                                    hats_error *error);

#endif
