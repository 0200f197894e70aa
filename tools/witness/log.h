/* What a witness knows of one log. Its folder is named by the SHA-256 of the origin, and holds:
 *
 *   keys         the log's verifier keys, one on each line; `retired` once it is served no more
 *   checkpoint   the last checkpoint that was cosigned, with the log's line and ours
 *   *.json       refused checkpoints; see forks.h
 *
 * Nothing is kept in memory between requests, so a server sees at once what a command has added. */
#ifndef HATS_WITNESS_LOG_H
#define HATS_WITNESS_LOG_H

#include "witness.h"

#include "note/checkpoint.h"

#include <limits.h>

enum {
    HATS_WITNESS_MAX_KEYS = 16, /* of one log */
};

/* Call hats_witness_log_close whatever hats_witness_log_open returns. */
typedef struct {
    char folder[PATH_MAX - 128];
    int fd; /* of the folder, or -1 if the log was never added */
    hats_note_key keys[HATS_WITNESS_MAX_KEYS];
    size_t key_count;
    bool is_retired;

    /* After hats_witness_log_load. All are zero if nothing was ever cosigned. */
    hats_buffer cosigned;
    hats_note_checkpoint checkpoint;
    uint64_t time; /* of our cosignature, in seconds */
} hats_witness_log;

typedef struct {
    char text[PATH_MAX];
} hats_witness_path;

hats_witness_path hats_witness_log_file(const hats_witness_log *log, const char *name);

/* Reads the keys of the log whose origin has this hash. One that is unknown has none. */
HATS_MUST_USE bool hats_witness_log_open(hats_witness_log *log, const hats_witness *witness,
                                         const uint8_t id[32], hats_error *error);

/* Waits for the log's turn, which lasts until it is closed, and then reads the last checkpoint. A
 * damaged one is an error, since forgetting it would roll the witness back. */
HATS_MUST_USE bool hats_witness_log_load(hats_witness_log *log, const hats_witness *witness,
                                         hats_error *error);

/* After hats_witness_log_load. On true the new checkpoint is durable. */
HATS_MUST_USE bool hats_witness_log_store(const hats_witness_log *log, hats_bytes cosigned,
                                          hats_error *error);

void hats_witness_log_close(hats_witness_log *log);

/* Serves the log that the key names. `*keys` is how many it then has. */
HATS_MUST_USE bool hats_witness_log_add(const hats_witness *witness, const hats_note_key *key,
                                        size_t *keys, hats_error *error);

/* Accepts none of the log's present keys any more, and keeps all that it knows. */
HATS_MUST_USE bool hats_witness_log_retire(const hats_witness *witness, const char *origin,
                                           hats_error *error);

#endif
