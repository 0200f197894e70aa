/* From a finished run to its entry. */
#ifndef HATS_JOURNAL_RECORD_H
#define HATS_JOURNAL_RECORD_H

#include "host/client/results.h"
#include "journal.h"

#include "base/arena.h"

/* The parameters under which a run's files list these two. */
#define HATS_FILE_PIPELINE "pipeline"
#define HATS_FILE_PLUGIN "plugin"

typedef struct {
    const char *path;
    const hats_input *input;       /* NULL if it could not be opened */
    const hats_pipeline *pipeline; /* NULL if none was found for it */
    const hats_request *request;
    const hats_result *result;
    const json_t *value; /* the result as JSON */
} hats_finished_run;

/* Starts as {0}. `details` points into the rest, and into the run's `value`. */
typedef struct {
    hats_run_details details;
    hats_arena arena;
    bool failed;
} hats_run_record;

/* Fills in all but the files and the journal's own members. */
HATS_MUST_USE bool hats_record_run(hats_run_record *record, const hats_finished_run *run,
                                   hats_error *error);

/* The content hash that a sealed bundle's header says it follows; false if there is none. */
bool hats_previous_of(const hats_result *result, uint8_t previous[HATS_HASH_SIZE]);

/* Fills in the files. Unless `journal` is NULL, it keeps those that are public. */
HATS_MUST_USE bool hats_record_files(hats_run_record *record, const hats_finished_run *run,
                                     hats_journal *journal, hats_error *error);

/* Notes the head that the run was held against. With `can_grow`, a VERIFIED run takes its place. */
HATS_MUST_USE bool hats_record_history(hats_run_record *record, const hats_verified_head *head,
                                       bool can_grow, hats_error *error);

#endif
