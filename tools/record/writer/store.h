/* Keeps a draft on the disk, and turns it into a segment's file.
 *
 * When the disk refuses something, the error is no fault, the draft still has all that is not
 * durable, and the call may be repeated. A repeat writes everything again, because a system may
 * drop the pages that it failed to sync. */
#ifndef HATS_RECORD_STORE_H
#define HATS_RECORD_STORE_H

#include "draft.h"
#include "heads_out.h"

typedef struct {
    const char *directory;
    int state_fd;
    int chunks_fd;
    uint64_t state_size;
    uint64_t state_limit; /* past it the file is written anew, without what is outdated */
    bool has_torn_end;    /* a commit failed, and may have left part of a record */
    hats_buffer record;
    hats_heads_out heads;
} hats_store;

#define HATS_STORE_CLOSED ((hats_store){.state_fd = -1, .chunks_fd = -1, .heads = {.fd = -1}})

/* Loads `draft`, and changes nothing on the disk. `directory` must outlive the store. */
HATS_MUST_USE bool hats_store_open(hats_store *store, const char *directory, hats_draft *draft,
                                   hats_error *error);

/* Fails if the trail is no longer at its path. Another may be there, so nothing is then read or
 * written by name. Files that are open still take commits. */
HATS_MUST_USE bool hats_store_check_in_place(const hats_store *store, hats_error *error);

/* Whether the stored chunks are those that the draft expects. */
HATS_MUST_USE bool hats_store_check_chunks(const hats_store *store, const hats_draft *draft,
                                           hats_error *error);

/* Makes all of the draft durable, and settles it. */
HATS_MUST_USE bool hats_store_commit(hats_store *store, hats_draft *draft, hats_error *error);

/* Puts a signed and committed draft in its place, unless it is there, and turns to the next. The
 * next commit then removes the lines from .recorder. */
HATS_MUST_USE bool hats_store_publish(hats_store *store, hats_draft *draft, hats_error *error);

void hats_store_close(hats_store *store);

#endif
