/* What the two halves of hats journal replay share. */
#ifndef HATS_JOURNAL_COMMAND_REPLAY_H
#define HATS_JOURNAL_COMMAND_REPLAY_H

#include "command_common.h"
#include "mirror.h"
#include "record.h"

typedef struct {
    const hats_arguments *arguments;
    hats_journal *journal;
    hats_buffer envelope;
    hats_journal_entry entry;
    hats_mirror mirror;
    const char *missing; /* the first file that a link in the mirror leads to in vain */
    hats_pipeline *pipeline;
    hats_request request;
    hats_argument *options; /* those of the request */
    hats_input *input;
    hats_result *result;
    json_t *value;
    hats_run_record record;
} replay;

/* Opens the journal and reads the entry that the operands name. It then loads that run's pipeline
 * and fills in its request, with the kept files laid out in the mirror. The caller releases what
 * `work` holds, whatever this returns. */
HATS_MUST_USE bool hats_replay_prepare(replay *work, hats_error *error);

/* A copy with a NUL that lives as long as the mirror. NULL on failure. */
HATS_MUST_USE const char *hats_replay_text(replay *work, hats_bytes text, hats_error *error);

/* Makes an error of the host's problem, which would name a missing file by its place in the mirror.
 * Always false. */
bool hats_replay_fail(const replay *work, const hats_problem *problem, hats_error *error);

#endif
