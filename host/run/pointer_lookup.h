/* HATS_POINTER_EXTENSION. A worker has its own copy, so that a look-up costs no message. */
#ifndef HATS_HOST_RUN_POINTER_LOOKUP_H
#define HATS_HOST_RUN_POINTER_LOOKUP_H

#include "json/pointer.h"

#include <hats/plugin.h>

/* Starts as {0}, and must not move once used. */
typedef struct {
    hats_pointer pointer;
    hats_pointer_finder *finder;
    hats_arena steps;
    hats_arena texts;
} hats_lookup;

/* Every failure is a fault. */
HATS_MUST_USE bool hats_lookup_find(hats_lookup *lookup, hats_bytes json, const char *pointer,
                                    hats_found *found, hats_error *error);
hats_rc hats_lookup_scale(const hats_found *number, uint32_t decimals, int64_t *units);

/* Ends the life of all that was found. */
void hats_lookup_forget(hats_lookup *lookup);
void hats_lookup_free(hats_lookup *lookup);

#endif
