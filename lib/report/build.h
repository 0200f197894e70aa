/* Building JSON so that running out of memory anywhere comes out as NULL at the top. */
#ifndef HATS_REPORT_BUILD_H
#define HATS_REPORT_BUILD_H

#include <jansson.h>

/* Takes over `item`. Returns the array, or releases it and returns NULL. */
static inline json_t *hats_with_item(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

#endif
