/* Reads a log that someone else may be writing, and tells afterwards whether the file still holds
 * what was read. If it was truncated and refilled meanwhile, that was a mix of two logs. */
#ifndef HATS_SEAL_PRODUCER_WATCH_H
#define HATS_SEAL_PRODUCER_WATCH_H

#include "base/source.h"

#include <sys/stat.h>

enum {
    HATS_CHECKSUM_LANES = 4
};

/* It need only catch accidents, since whoever can write the log can put anything in it. */
typedef struct {
    uint64_t size;
    uint64_t lanes[HATS_CHECKSUM_LANES];
    uint8_t rest[HATS_CHECKSUM_LANES * 8];
} hats_checksum;

typedef struct {
    hats_file_position start;
    struct stat before;
    bool was_just_written;
    hats_checksum read;
} hats_watched_log;

/* For a regular file that stands at `start.offset`, and had that `status` before any of it was
 * read. `log` must outlive the source, which moves the descriptor on. */
hats_source hats_watched_log_start(hats_watched_log *log, hats_file_position start,
                                   const struct stat *status);

/* Fails unless the file still has what was read, in its place. It may have grown. */
HATS_MUST_USE bool hats_watched_log_check(const hats_watched_log *log, hats_error *error);

/* A signature must not outlast a power cut that takes its lines away. */
HATS_MUST_USE bool hats_watched_log_sync(const hats_watched_log *log, hats_error *error);

#endif
