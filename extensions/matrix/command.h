/* The `hats matrix` commands: each runs one of the matrix pipelines and prints its facts. */
#ifndef HATS_MATRIX_COMMAND_H
#define HATS_MATRIX_COMMAND_H

#include "cli/command.h"
#include "cli/output.h"

hats_command_main hats_matrix_digest;
hats_command_main hats_matrix_hash;
hats_command_main hats_matrix_rebuild;

/* Runs `pipeline` on `input`, or fails with the run's problem. The caller releases the result. */
HATS_MUST_USE json_t *hats_matrix_run_pipeline(const char *pipeline, const hats_input *input,
                                               hats_request request, hats_error *error);

/* Shows a list of findings on standard error. */
void hats_matrix_show_findings(const char *path, const char *prefix, const json_t *findings);

typedef struct {
    const hats_input *store;
    bool is_snapshot;
    const char *out;
    int64_t now; /* in nanoseconds */
    uint32_t jobs;
    const char *post; /* the root that the store was just found to have */
} hats_matrix_dump_job;

/* In the module `matrix`, since it needs RocksDB and libarchive. */
typedef bool hats_matrix_dump_writer(const hats_matrix_dump_job *job, hats_error *error);
HATS_MODULE_EXPORT hats_matrix_dump_writer hats_matrix_write_dump;

#endif
