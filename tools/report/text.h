/* A JSON result as one screen of text. Whatever comes from the result is escaped. */
#ifndef HATS_REPORT_TEXT_H
#define HATS_REPORT_TEXT_H

#include "base/buffer.h"

#include <jansson.h>

/* `input` names the evidence; if it is NULL, the result's member of that name does. */
void hats_report_text(hats_buffer *out, const json_t *result, const char *input, bool in_colour);

#endif
