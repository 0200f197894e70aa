/* Evidence against a log: checkpoints that it signed, and that do not continue the one we hold.
 *
 * A fork is proven if the two cannot both be true. Otherwise only the proof failed, and anyone who
 * has seen an honest checkpoint can send it with a bad proof. The first few of each sort are kept.
 */
#ifndef HATS_WITNESS_FORKS_H
#define HATS_WITNESS_FORKS_H

#include "log.h"

#include "note/request.h"

#include <jansson.h>

enum {
    HATS_WITNESS_MAX_FORKS = 8 /* of each sort, for one log */
};

/* `refused` is the request's checkpoint with the log's line. `log` is loaded. */
HATS_MUST_USE bool hats_witness_fork_keep(const hats_witness_log *log,
                                          const hats_note_request *request, hats_bytes refused,
                                          uint64_t now, hats_error *error);

/* An array of {file, time, proven, size, cosigned_size}, or NULL on failure. */
HATS_MUST_USE json_t *hats_witness_forks(const hats_witness_log *log, hats_error *error);

#endif
