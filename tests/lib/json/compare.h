/* Holds the streaming reader against jansson. */
#ifndef HATS_TESTS_LIB_JSON_COMPARE_H
#define HATS_TESTS_LIB_JSON_COMPARE_H

#include "json/reader.h"

#include <jansson.h>

typedef enum {
    BOTH_ACCEPT,
    BOTH_REFUSE,
    BEYOND_JANSSON,
    THEY_DIFFER
} comparison;

/* The document as our reader sees it, or NULL. */
json_t *read_as_stream(hats_bytes text, hats_error *error);

/* Reads the text in place, as a stream, and by skimming. */
comparison compare_with_jansson(hats_bytes text);

#endif
