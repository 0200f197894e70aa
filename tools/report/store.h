/* Holds any number of results for a report that reads them more than once. Past a megabyte their
 * lines go to a scratch file, and only an index stays in memory. */
#ifndef HATS_REPORT_STORE_H
#define HATS_REPORT_STORE_H

#include "base/arena.h"
#include "results.h"

typedef struct {
    const char *input;
    size_t origin; /* the caller's note of where it came from */
    uint64_t offset;
    size_t size;
} hats_stored;

/* Starts as {0}. */
typedef struct {
    hats_stored *items;
    size_t count;
    size_t capacity;
    hats_arena names;
    hats_buffer recent; /* the lines that are not yet in the file */
    uint64_t file_size; /* `fd` is open unless this is 0 */
    int fd;
} hats_store;

HATS_MUST_USE bool hats_store_add(hats_store *store, const char *input, size_t origin,
                                  hats_bytes line, hats_error *error);

/* Adds `result`, which it takes over, under the name in its member `input`. */
HATS_MUST_USE bool hats_store_add_new(hats_store *store, json_t *result, hats_error *error);

/* By input, and then in the order of adding. */
void hats_store_sort(hats_store *store);

/* The `walk` of hats_results, whose `source` is a hats_store. */
HATS_MUST_USE bool hats_store_walk(void *source, hats_result_visitor *visit, void *context,
                                   hats_error *error);
void hats_store_free(hats_store *store);

#endif
