#include "trail/sources.h"

#include "base/buffer.h"

#include <stdlib.h>

static bool add(hats_trail_sources *sources, hats_bytes name, hats_error *error) {
    if (sources->count == HATS_MAX_SOURCES ||
        sources->names.used + name.size > HATS_MAX_SOURCE_BYTES) {
        return hats_fail(error,
                         "these segments name more than %d sources, or their names take more than "
                         "256 MiB; ask about a shorter period with --since and --until",
                         HATS_MAX_SOURCES);
    }
    hats_trail_source *items =
        hats_grow(sources->items, &sources->capacity, sources->count + 1, sizeof *items);
    if (items == NULL) {
        return hats_out_of_memory(error);
    }
    sources->items = items;
    sources->numbers = sources->numbers != NULL ? sources->numbers : json_object();
    const char *kept = hats_arena_copy(&sources->names, name.data, name.size);
    if (kept == NULL ||
        json_object_setn_new_nocheck(sources->numbers, kept, name.size,
                                     json_integer((json_int_t)sources->count)) != 0) {
        return hats_out_of_memory(error);
    }
    items[sources->count++] = (hats_trail_source){.name = {(const uint8_t *)kept, name.size}};
    return true;
}

bool hats_sources_find(hats_trail_sources *sources, hats_bytes name, uint32_t *number,
                       hats_error *error) {
    const json_t *known = json_object_getn(sources->numbers, (const char *)name.data, name.size);
    *number = known != NULL ? (uint32_t)json_integer_value(known) : (uint32_t)sources->count;
    return known != NULL || add(sources, name, error);
}

void hats_sources_free(hats_trail_sources *sources) {
    free(sources->items);
    json_decref(sources->numbers);
    hats_arena_free(&sources->names);
    *sources = (hats_trail_sources){0};
}
