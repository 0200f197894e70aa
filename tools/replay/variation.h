/* The conditions under which a result must not change. Each variation departs from the baseline in
 * one respect, so that the one which changes a result names the cause. */
#ifndef HATS_REPLAY_VARIATION_H
#define HATS_REPLAY_VARIATION_H

#include "base/buffer.h"
#include "base/error.h"

enum {
    HATS_MOST_VARIATIONS = 20,
    HATS_BASELINE = 0,
    HATS_CONTROL = 1, /* the baseline again: if this differs, no variation is to blame */
};

typedef struct {
    char name[48];
    const char *time_zone;
    const char *locale;
    const char *cpu;
    uint32_t batch_size; /* 0 for the default */
    uint32_t jobs;       /* 0 for the default */
    uint32_t heap_fill;  /* as in hats_request */
} hats_variation;

typedef struct {
    hats_variation items[HATS_MOST_VARIATIONS];
    size_t count;
} hats_variations;

/* Those that this machine can run, within what HATS_CPU allows. */
HATS_MUST_USE bool hats_variations_list(hats_variations *variations, hats_error *error);

/* Appends, parted by commas, the names of those that changed a result; or what it means that the
 * control did. `has_changed` has an item for each variation. */
void hats_variations_blame(const hats_variations *variations, const bool *has_changed,
                           hats_buffer *out);

#endif
