/* Many results as text: a row for each, and a summary. Whatever comes from them is escaped. */
#ifndef HATS_REPORT_BATCH_TEXT_H
#define HATS_REPORT_BATCH_TEXT_H

#include "base/buffer.h"

#include <jansson.h>

/* The status and the input, and beneath them the first cause and the first warning. */
void hats_report_row(hats_buffer *out, const json_t *result, bool in_colour);

/* `shared_notes` lists what none of the results checked. */
void hats_report_summary(hats_buffer *out, const json_t *summary, const json_t *shared_notes,
                         bool in_colour);

#endif
