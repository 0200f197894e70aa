/* Reading a JSON result, which may have been saved and edited: nothing here returns NULL. */
#ifndef HATS_JSON_ACCESS_H
#define HATS_JSON_ACCESS_H

#include "base/bytes.h"

#include <jansson.h>

/* A member that is a string, or "". */
static inline const char *hats_member_text(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text != NULL ? text : "";
}

/* The whole of a string, which may hold a NUL; nothing for any other value. */
static inline hats_bytes hats_string_bytes(const json_t *value) {
    return (hats_bytes){(const uint8_t *)json_string_value(value), json_string_length(value)};
}

static inline bool hats_member_is(const json_t *object, const char *name, const char *text) {
    return hats_bytes_is(hats_string_bytes(json_object_get(object, name)), text);
}

/* A member that is an integer, or -1. */
static inline int64_t hats_member_number(const json_t *object, const char *name) {
    const json_t *number = json_object_get(object, name);
    return json_is_integer(number) ? json_integer_value(number) : -1;
}

#endif
