#include "clock.h"

#include <time.h>

/* Linux's CLOCK_MONOTONIC stops during a suspend, after which the right time would look like a
 * jump.
 */
#ifdef CLOCK_BOOTTIME
#define STEADY_CLOCK CLOCK_BOOTTIME
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

enum {
    LEAST_STEP = 1000, /* a smaller one is followed or waited out without remark */
    LEAST_PAUSE = 60 * 1000,
    DAY = 24 * 3600 * 1000,
};

static int64_t read_clock(clockid_t id) {
    struct timespec now = {0};
    (void)clock_gettime(id, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The steady clock is read on both sides. Else a thread that lost the processor in between would
 * see the wall clock jump. */
hats_clock_reading hats_clock_look(void) {
    hats_clock_reading now = {.steady = read_clock(STEADY_CLOCK)};
    for (int attempt = 0; attempt < 3; attempt++) {
        const int64_t before = now.steady;
        now.wall = read_clock(CLOCK_REALTIME);
        now.steady = read_clock(STEADY_CLOCK);
        if (now.steady - before < LEAST_STEP / 10) {
            break;
        }
    }
    return now;
}

void hats_clock_start(hats_trail_clock *clock, hats_clock_reading now, int64_t earliest) {
    const int64_t time = now.wall > earliest ? now.wall : earliest;
    *clock = (hats_trail_clock){.time = time, .expected = time, .last = now};
}

static hats_clock_mode mode_at(const hats_trail_clock *clock, int64_t wall) {
    if (wall - clock->expected > DAY) {
        return HATS_CLOCK_FAR_AHEAD;
    }
    const int64_t allowed = clock->mode == HATS_CLOCK_BEHIND ? 0 : LEAST_STEP / 2;
    return clock->time - wall > allowed ? HATS_CLOCK_BEHIND : HATS_CLOCK_FOLLOWED;
}

hats_clock_change hats_clock_advance(hats_trail_clock *clock, hats_clock_reading now) {
    static const char *const words[] = {[HATS_CLOCK_FOLLOWED] = "followed",
                                        [HATS_CLOCK_BEHIND] = "behind",
                                        [HATS_CLOCK_FAR_AHEAD] = "far_ahead"};
    const int64_t elapsed = now.steady > clock->last.steady ? now.steady - clock->last.steady : 0;
    const int64_t step = now.wall - clock->last.wall - elapsed;
    clock->last = now;
    clock->uptime += elapsed;
    clock->expected += elapsed;

    const hats_clock_mode mode = mode_at(clock, now.wall);
    const int64_t time = mode == HATS_CLOCK_FAR_AHEAD ? clock->expected : now.wall;
    const int64_t moved = time - clock->time;
    hats_clock_change change = {.has_gap = moved > elapsed + LEAST_STEP || moved > LEAST_PAUSE};
    if (mode != clock->mode || step > LEAST_STEP || step < -LEAST_STEP) {
        change.news = words[mode];
    } else if (change.has_gap) {
        change.news = "paused";
    }
    clock->mode = mode;
    if (moved >= 0) {
        clock->time = clock->expected = time;
    }
    return change;
}
