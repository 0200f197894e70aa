/* Reads what `hats verify --format json` or `--format jsonl` wrote, also several such files joined
 * or laid out anew, holding one result at a time. */
#ifndef HATS_REPORT_SAVED_H
#define HATS_REPORT_SAVED_H

#include "base/source.h"

#include <jansson.h>

typedef struct {
    /* Each argument lasts until the call returns, unless it is json_incref'd. */
    bool (*result)(void *context, json_t *result, hats_error *error); /* it agrees with itself */

    /* One of these follows the results of a run. A series has no summary, but so many results. */
    bool (*end_of_run)(void *context, json_t *summary, hats_error *error);
    bool (*end_of_series)(void *context, int64_t results, hats_error *error);
    void *context;
} hats_saved_visitor;

/* An error has the line of the value at fault. */
HATS_MUST_USE bool hats_saved_read(hats_source source, const hats_saved_visitor *visitor,
                                   hats_error *error);

/* The verdict on a series as a whole, as one more result. `series` is the object that
 * `--series --format json` prints. NULL if memory runs out. */
HATS_MUST_USE json_t *hats_series_result(const json_t *series);

#endif
