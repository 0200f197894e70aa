/* Building JSON so that running out of memory anywhere comes out as NULL at the top. */
#ifndef HATS_JSON_BUILD_H
#define HATS_JSON_BUILD_H

#include <jansson.h>

/* Takes over `item`. Returns the array, or releases it and returns NULL. */
static inline json_t *hats_with_item(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

/* The same for a member of an object. */
static inline json_t *hats_with_member(json_t *object, const char *name, json_t *value) {
    if (json_object_set_new(object, name, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

#endif
