/* Takes many results in order, and prints them as --format asks, in flat memory. */
#ifndef HATS_REPORT_COMMAND_REPORTER_H
#define HATS_REPORT_COMMAND_REPORTER_H

#include "command_formats.h"
#include "copies.h"

#include "store.h"
#include "tally.h"

/* A result with what can be made of it on any thread. Starts as {0}, but for `line` or
 * `result`. */
typedef struct {
    json_t *result;
    hats_buffer line;
    hats_buffer row;
    uint8_t line_hash[HATS_HASH_SIZE];
} hats_prepared;

typedef struct {
    const hats_format *format;
    hats_report_writer *write; /* NULL if the format is printed as the results come */
    hats_results_tally tally;
    hats_store store;
    hats_copies copies;
    json_t *shared_notes; /* what every result so far lists as not checked; NULL before the first */
    size_t most_notes;    /* that any one result lists */
} hats_reporter;

/* Call hats_reporter_close afterwards, whatever this returns. */
HATS_MUST_USE bool hats_reporter_open(hats_reporter *reporter, const hats_arguments *arguments,
                                      hats_error *error);
void hats_reporter_close(hats_reporter *reporter);

/* Makes the rest of `item`. Threads may call this at once. With no `reporter`, its result is
 * whole. If memory runs out, hats_reporter_add says so. */
void hats_reporter_prepare(const hats_reporter *reporter, hats_prepared *item, bool is_first);
void hats_prepared_free(hats_prepared *item);

HATS_MUST_USE bool hats_reporter_add(hats_reporter *reporter, const hats_prepared *item,
                                     hats_error *error);

/* `run` is as for hats_tally_summary. Returns the exit code. */
int32_t hats_reporter_finish(hats_reporter *reporter, const json_t *run);

/* Prints results that are all at hand, in their order. Returns the exit code. */
int32_t hats_report_stored(const hats_arguments *arguments, hats_store *results, const json_t *run);

/* Prints each of `problems`, [{input, error}], as an ERROR result. Text for standard output is left
 * to the messages on standard error, unless `is_always_printed`. Returns `exit_code`, or 4. */
int32_t hats_report_problems(const hats_arguments *arguments, const json_t *problems,
                             int32_t exit_code, bool is_always_printed);

/* The `show_error` of a command that has hats_report_flags. */
int32_t hats_report_error(const hats_arguments *arguments, const hats_error *error);

/* Sets `line` from `result`, the JSON text of a result or NULL, with `input` as its first member
 * and then `log`, unless that is NULL. */
void hats_prepared_start(hats_prepared *item, const char *input, const char *log,
                         const char *result);

#endif
