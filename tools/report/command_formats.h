/* The forms in which many results are printed. */
#ifndef HATS_REPORT_COMMAND_FORMATS_H
#define HATS_REPORT_COMMAND_FORMATS_H

#include "cli/command.h"

#include "batch_text.h"
#include "results.h"

/* --format and --output. */
extern const hats_flag hats_report_flags[];

typedef struct {
    const char *name;
    const char *suffixes[2]; /* of an --output that stands for it */

    /* Whether a file that starts and ends so was written in this format, by any release. */
    bool (*is_own_output)(const char *head, const char *tail);

    /* A format is either printed as the results come: the first on any thread, */
    void (*row)(hats_buffer *out, const json_t *result, bool is_first);
    void (*end)(hats_buffer *out, const json_t *summary, const json_t *shared_notes);

    /* or written when all are in, by this function or by the `symbol` of a `module`. */
    hats_report_writer *write;
    const char *module;
    const char *symbol;

    bool is_brief;        /* nothing of it needs more than hats_result_brief_json gives */
    bool has_single_form; /* one file that is named by itself gets its result alone */
} hats_format;

/* The one that --format names. */
const hats_format *hats_format_of(const hats_arguments *arguments);

#endif
