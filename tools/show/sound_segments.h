/* Tells from a trail's result which of its segments did not fail. */
#ifndef HATS_SHOW_SOUND_SEGMENTS_H
#define HATS_SHOW_SOUND_SEGMENTS_H

#include "base/buffer.h"
#include "trail/head.h"

#include <hats/hats.h>

typedef struct {
    const hats_result *result;
    size_t next_finding;
    uint64_t first_unknown; /* from this segment on, none counts as sound */
    hats_buffer bad_keys;   /* their ids, run together */
} hats_sound_segments;

void hats_sound_segments_start(hats_sound_segments *sound, const hats_result *result);

/* Ask about each segment of the run, in order. `head` is NULL if it is malformed. */
bool hats_segment_is_sound(hats_sound_segments *sound, uint64_t number,
                           const hats_segment_head *head);

void hats_sound_segments_free(hats_sound_segments *sound);

#endif
