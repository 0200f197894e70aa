/* Places in a trust file's text, which ends with a NUL and holds no other. */
#ifndef HATS_TRUST_PLACES_H
#define HATS_TRUST_PLACES_H

#include "yaml/document.h"

/* What is to be replaced: nothing, if the two are the same. */
typedef struct {
    const char *from;
    const char *to;
} hats_text_span;

/* The last character within a list or map in brackets, or else its opening bracket. */
const char *hats_last_in_brackets(const char *text, const hats_yaml *node);

/* The end of the line `line`, or of the comments below it that are indented beyond `indent`. */
const char *hats_end_with_comments(const char *text, uint64_t line, size_t indent);

/* How far the dash before an item of a list is indented. */
size_t hats_dash_indent(const char *text, const hats_yaml *item);

/* The value of a member of `map`, if it is a scalar on one line. */
hats_text_span hats_span_of_value(const char *text, const hats_yaml *map, const hats_yaml *member);

#endif
