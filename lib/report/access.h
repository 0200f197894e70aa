/* Reading a JSON result, which may have been saved and edited: nothing here returns NULL. */
#ifndef HATS_REPORT_ACCESS_H
#define HATS_REPORT_ACCESS_H

#include "base/bytes.h"

#include <jansson.h>

/* A member that is a string, or "". */
static inline const char *hats_member_text(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text != NULL ? text : "";
}

static inline bool hats_member_is(const json_t *object, const char *name, const char *text) {
    return strcmp(hats_member_text(object, name), text) == 0;
}

/* A member that is an integer, or -1. */
static inline int64_t hats_member_number(const json_t *object, const char *name) {
    const json_t *number = json_object_get(object, name);
    return json_is_integer(number) ? json_integer_value(number) : -1;
}

#endif
