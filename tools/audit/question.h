/* What an audit was asked. Each file is read once, so that every trail is held to the same bytes.
 */
#ifndef HATS_AUDIT_QUESTION_H
#define HATS_AUDIT_QUESTION_H

#include "grid.h"

#include "base/buffer.h"
#include "trust/trust.h"
#include "zip/cache.h"

#include <hats/audit.h>

typedef struct {
    const char *origin;
    const char *path;
} audit_checkpoint;

/* Starts with only `zips` set. Threads may share it once it has been read. */
typedef struct {
    const hats_audit_request *request;
    hats_context *context; /* NULL if the request has its own way to verify */
    hats_zip_cache *zips;
    hats_arena arena;
    audit_span period;
    audit_grid grid;
    hats_trust trust;
    bool has_rules;
    hats_buffer files;       /* hats_memory_file: the caller's, and then those read here */
    hats_buffer checkpoints; /* audit_checkpoint, by origin and then by path */
    json_t *inputs;          /* as the report lists them */
} audit_question;

/* Call audit_question_free afterwards, whatever this returns. */
HATS_MUST_USE bool audit_question_read(audit_question *question, const hats_audit_request *request,
                                       hats_error *error);
void audit_question_free(audit_question *question);

/* Reads a file that decides verdicts into `files`, and lists it in `inputs`. */
HATS_MUST_USE bool audit_question_keep(audit_question *question, const char *option,
                                       const char *path, hats_bytes *contents, hats_error *error);

/* checkpoints.c: reads the request's directory of them, if it has one. */
HATS_MUST_USE bool audit_read_checkpoints(audit_question *question, hats_error *error);

/* checkpoints.c: those of one trail, by path. `origin` may be NULL, and then has none. */
typedef struct {
    const audit_checkpoint *items;
    size_t count;
} audit_checkpoints;
audit_checkpoints audit_checkpoints_of(const audit_question *question, const char *origin);

/* The part of the period in which a trail should exist. `entry` may be NULL. */
static inline audit_span audit_expected_span(const audit_question *question,
                                             const hats_trust_trail *entry) {
    return entry != NULL
               ? audit_span_within(question->period, (audit_span){entry->since, entry->until})
               : question->period;
}

/* The values of an option, and the words of a command that asks the same. NULL if memory runs out.
 */
HATS_MUST_USE json_t *audit_question_values(const audit_question *question, const char *option);
HATS_MUST_USE json_t *audit_question_command(const audit_question *question);

#endif
