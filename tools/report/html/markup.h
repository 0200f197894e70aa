/* Values as they go into a page. Nothing from a result reaches one but through these. Each is for
 * use within one expression: hats_html_quoted(result->input).text */
#ifndef HATS_REPORT_HTML_MARKUP_H
#define HATS_REPORT_HTML_MARKUP_H

#include "base/buffer.h"
#include "result/view.h"

/* Text that does not fit ends with a note that it was cut. */
typedef struct {
    char text[4096];
} hats_html_text;

/* Safe in an element or a quoted attribute. Invisible characters are spelt as for a terminal. */
hats_html_text hats_html_plain(hats_bytes text);

/* For an element. It is isolated, so that right-to-left letters reorder nothing around it. */
hats_html_text hats_html_quoted(hats_bytes text);

/* A string, an integer or a boolean, as hats_html_quoted gives it; "" for anything else. */
hats_html_text hats_html_value(const json_t *value);

/* As hats_html_plain, but of any length. */
void hats_html_append(hats_buffer *out, hats_bytes text);

typedef struct {
    char text[96];
} hats_html_short;

/* "100,000" */
hats_html_short hats_html_number(uint64_t number);

/* "1 node" or "2,048 nodes", for a short noun of ours. */
hats_html_short hats_html_count(uint64_t number, const char *noun);

/* The class that gives an element a tone's colour and sign. */
const char *hats_html_tone(hats_tone tone);

/* A word of ours behind its tone's sign. */
hats_html_short hats_html_signed(hats_tone tone, const char *word);

#endif
