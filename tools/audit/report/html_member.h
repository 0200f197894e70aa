/* A member of an audit, escaped for its HTML report. */
#ifndef HATS_AUDIT_REPORT_HTML_MEMBER_H
#define HATS_AUDIT_REPORT_HTML_MEMBER_H

#include "words.h"

#include "tools/report/html/parts.h"

static inline hats_html_text audit_quoted(const json_t *object, const char *member) {
    return hats_html_quoted(audit_member(object, member));
}

#endif
