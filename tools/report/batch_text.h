/* Many results as text: a row for each, and a summary. Whatever comes from them is escaped. */
#ifndef HATS_REPORT_BATCH_TEXT_H
#define HATS_REPORT_BATCH_TEXT_H

#include "base/buffer.h"
#include "result/view.h"

/* The status and the input, and beneath them the first cause, the first warning and the remarks. */
void hats_report_row(hats_buffer *out, const json_t *json, bool in_colour);

/* A line for each of these that there is to say: that the log was not compared, the attributes,
 * the rules, and the third-party stages. */
void hats_report_remarks(hats_buffer *out, const hats_result_view *result, int indent);

/* The warnings of a run as a whole, all of them, under a heading; nothing if there is none. */
void hats_report_run_warnings(hats_buffer *out, const json_t *warnings, bool in_colour);

/* `shared_notes` lists what none of the results checked. */
void hats_report_summary(hats_buffer *out, const json_t *json, const json_t *shared_notes,
                         bool in_colour);

#endif
