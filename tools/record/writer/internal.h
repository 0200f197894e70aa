/* What the files that implement writer.h share. */
#ifndef HATS_RECORD_INTERNAL_H
#define HATS_RECORD_INTERNAL_H

#include "backlog.h"
#include "clock.h"
#include "status.h"
#include "store.h"
#include "trail/identity.h"

/* A member that ends in `_due` is an uptime of `clock`. */
struct hats_trail_writer {
    hats_writer_options options;
    char *directory; /* absolute */
    int lock_fd;
    hats_trail_identity identity;
    const hats_secret_key *key;
    hats_secret_key *loaded_key;

    hats_trail_clock clock;
    hats_draft draft;
    hats_store store;
    hats_backlog backlog;

    int64_t opens;  /* the next segment opens then, or when the last one closed if that is later */
    int64_t closes; /* the open one */
    int64_t close_due; /* while the trail's time is held, and so never gets there */

    bool is_dirty;
    size_t uncommitted; /* hats_step_size of what was added since the last commit */
    int64_t commit_due;
    bool is_failing;
    hats_error failure;
    int64_t retry_due;

    hats_status status;
    int64_t status_due;
};

/* Loads the key that the trail's settings now name, unless the writer has it. */
HATS_MUST_USE bool hats_writer_load_key(hats_trail_writer *writer, hats_error *error);

/* Seals the segment that a crash left open, as far as the disk allows. */
HATS_MUST_USE bool hats_writer_recover(hats_trail_writer *writer, hats_error *error);

void hats_writer_save_status(hats_trail_writer *writer);

/* Each appends one of the writer's own events. */
void hats_writer_spell_watching(const hats_trail_writer *writer, hats_buffer *out);
void hats_writer_spell_clock(const hats_trail_writer *writer, const char *news, hats_buffer *out);

/* Raises or clears the alarm `clock`. */
void hats_writer_judge_clock(hats_trail_writer *writer);

#endif
