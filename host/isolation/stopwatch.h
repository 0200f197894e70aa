/* The time that one call into a worker has taken. It leaves out what is none of the stage's doing,
 * so that an outcome does not depend on how many runs share the machine, or on a job being
 * suspended. All times are in milliseconds. */
#ifndef HATS_HOST_STOPWATCH_H
#define HATS_HOST_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HATS_STOPWATCH_TICK = 100,       /* while a call lasts, tick this often */
    HATS_STOPWATCH_LONGEST = 500,    /* a longer step means that the host was held up */
    HATS_STOPWATCH_MOST_EXCUSED = 9, /* times the limit, so that a hang ends on any machine */
};

typedef struct {
    int64_t limit;
    int64_t last_tick;
    int64_t last_queued; /* negative if it is not known */
    int64_t spent;
    int64_t excused;
} hats_stopwatch;

static inline hats_stopwatch hats_stopwatch_start(int64_t limit, int64_t now) {
    return (hats_stopwatch){.limit = limit, .last_tick = now, .last_queued = -1};
}

static inline bool hats_stopwatch_is_due(const hats_stopwatch *watch, int64_t now) {
    return now - watch->last_tick >= HATS_STOPWATCH_TICK;
}

/* `queued` is how long the worker has waited for a processor in all its life, or negative if the
 * system does not tell. False if the time is up. */
static inline bool hats_stopwatch_tick(hats_stopwatch *watch, int64_t now, int64_t queued) {
    const int64_t step = now - watch->last_tick;
    const int64_t most = HATS_STOPWATCH_MOST_EXCUSED * watch->limit;
    watch->spent += step < HATS_STOPWATCH_LONGEST ? step : HATS_STOPWATCH_LONGEST;
    watch->excused += watch->last_queued >= 0 && queued >= 0 ? queued - watch->last_queued : 0;
    watch->last_tick = now;
    watch->last_queued = queued;
    return watch->spent < watch->limit + (watch->excused < most ? watch->excused : most);
}

#endif
