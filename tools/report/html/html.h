/* Results as one HTML file that needs no script and no other file. See
 * docs/reference/html-report.md. */
#ifndef HATS_REPORT_HTML_HTML_H
#define HATS_REPORT_HTML_HTML_H

#include "tools/report/results.h"

hats_report_writer hats_report_html;

/* Whether a file that starts and ends so is such a page. */
bool hats_is_html_report(const char *head, const char *tail);

#endif
