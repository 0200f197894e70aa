/* The results of one run over any number of inputs, as a report reads them. There may be millions,
 * so a report walks them as often as it needs and keeps only a bounded part. They may have been
 * saved and edited: every member is evidence, and may be missing or of another type. */
#ifndef HATS_REPORT_RESULTS_H
#define HATS_REPORT_RESULTS_H

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

/* The `input` of results that are about no file. */
#define HATS_COMMAND_INPUT "(the command)"
#define HATS_SERIES_INPUT "(the series)"
#define HATS_SHARDS_INPUT "(the shards)"

#define HATS_RUN_WARNINGS_HEADING "Warnings about the run"

/* `result` has the member `input`, and lasts until the call returns unless it is json_incref'd. */
typedef bool hats_result_visitor(void *context, json_t *result, hats_error *error);

typedef struct {
    const json_t *summary; /* as docs/reference/reports.md describes it */

    /* Visits every result in the order of their inputs. False as soon as a visit or a read fails.
     */
    bool (*walk)(void *source, hats_result_visitor *visit, void *context, hats_error *error);
    void *source;
} hats_results;

/* Takes the next piece of a report. It fails if `text` has, and otherwise leaves `text` empty. */
typedef bool hats_report_sink(hats_buffer *text, hats_error *error);

typedef bool hats_report_writer(const hats_results *results, hats_report_sink *sink,
                                hats_error *error);

/* For the test by which a writer knows its earlier output, from the first and the last bytes of a
 * file: it starts with `start`, and has `mark` near one end. */
static inline bool hats_report_has_marks(const char *head, const char *tail, const char *start,
                                         const char *mark) {
    return hats_bytes_start_with(hats_bytes_of(head), start) &&
           (strstr(head, mark) != NULL || strstr(tail, mark) != NULL);
}

#endif
