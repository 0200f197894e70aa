/* The sources that a run of segments declares, numbered from 0 in the order of first mention. */
#ifndef HATS_TRAIL_SOURCES_H
#define HATS_TRAIL_SOURCES_H

#include "base/arena.h"
#include "base/error.h"

#include <jansson.h>

enum {
    HATS_MAX_SOURCES = 1000000,
    HATS_MAX_SOURCE_BYTES = 256 * 1024 * 1024, /* of all their names together */
};

typedef struct {
    hats_bytes name;  /* followed by a NUL, though it may also hold one */
    uint64_t mention; /* for the reader of a segment, to notice a name that comes twice */
} hats_trail_source;

/* Starts as {0}. */
typedef struct {
    hats_trail_source *items;
    size_t count;
    size_t capacity;
    json_t *numbers; /* by name */
    hats_arena names;
    uint64_t segments_read;
} hats_trail_sources;

/* Adds the name if it is new. Fails past the limits. */
HATS_MUST_USE bool hats_sources_find(hats_trail_sources *sources, hats_bytes name, uint32_t *number,
                                     hats_error *error);
void hats_sources_free(hats_trail_sources *sources);

#endif
