/* Line numbers as people write them: "10-20,77,100-". */
#ifndef HATS_DISCLOSE_SELECTION_H
#define HATS_DISCLOSE_SELECTION_H

#include "base/error.h"

typedef struct {
    uint64_t first;
    uint64_t last; /* UINT64_MAX if it runs to the end */
} hats_line_range;

/* Starts as {0}; free `ranges` afterwards. */
typedef struct {
    hats_line_range *ranges;
    size_t count;
    size_t capacity;
    size_t passed;
    uint64_t highest; /* number that was written */
} hats_selection;

HATS_MUST_USE bool hats_selection_add(hats_selection *selection, const char *text,
                                      hats_error *error);

/* Ask about lines in rising order. */
bool hats_selection_has(hats_selection *selection, uint64_t line);

#endif
