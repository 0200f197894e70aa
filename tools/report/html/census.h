/* How often each of some texts occurs, in bounded memory and in the order first seen. */
#ifndef HATS_REPORT_HTML_CENSUS_H
#define HATS_REPORT_HTML_CENSUS_H

#include "base/buffer.h"

enum {
    HATS_CENSUS_ROWS = 40
};

typedef struct {
    hats_buffer text; /* unescaped */
    uint64_t count;
} hats_census_row;

/* Starts as {0}. */
typedef struct {
    hats_census_row rows[HATS_CENSUS_ROWS];
    size_t row_count;
    uint64_t left_out; /* occurrences of texts that found no row */
    bool failed;       /* memory ran out */
} hats_census;

void hats_census_add(hats_census *census, hats_bytes text, uint64_t times);
void hats_census_free(hats_census *census);

#endif
