/* A trail's time, which follows the system's clock as far as that is safe. All in milliseconds. */
#ifndef HATS_RECORD_CLOCK_H
#define HATS_RECORD_CLOCK_H

#include "base/bytes.h"

typedef struct {
    int64_t wall;
    int64_t steady; /* from any start, and nobody can set it */
} hats_clock_reading;

hats_clock_reading hats_clock_look(void);

typedef enum {
    HATS_CLOCK_FOLLOWED,
    HATS_CLOCK_BEHIND,    /* the trail's time is held until the clock catches up */
    HATS_CLOCK_FAR_AHEAD, /* the trail keeps time by the steady clock */
} hats_clock_mode;

typedef struct {
    int64_t time;     /* never goes back */
    int64_t uptime;   /* since the start, for timers */
    int64_t expected; /* what `time` would be by the steady clock, had it never been held */
    hats_clock_reading last;
    hats_clock_mode mode;
} hats_trail_clock;

typedef struct {
    bool has_gap;     /* the time jumped, or the recorder was not running */
    const char *news; /* NULL, or a word for an event `clock` */
} hats_clock_change;

/* The time starts at the clock's, or at `earliest` if that is later. */
void hats_clock_start(hats_trail_clock *clock, hats_clock_reading now, int64_t earliest);
hats_clock_change hats_clock_advance(hats_trail_clock *clock, hats_clock_reading now);

#endif
