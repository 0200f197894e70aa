/* What the parts of the follower share. */
#ifndef HATS_FOLLOW_FOLLOWER_H
#define HATS_FOLLOW_FOLLOWER_H

#include "input.h"
#include "patterns.h"
#include "problems.h"
#include "stream.h"
#include "watches.h"

#include <time.h>

#define HATS_NS_PER_MS ((int64_t)1000000)
#define HATS_NS_PER_DAY (24 * 3600 * 1000 * HATS_NS_PER_MS)

struct hats_follower {
    hats_follow_options options;
    hats_trail_writer *writer;
    hats_file_stamp trail;
    hats_pattern_node patterns;
    const hats_pattern_node **pattern_ends; /* for each of the options' patterns; NULL for "-" */
    hats_buffer watching;
    uint32_t patterns_sum;
    int64_t since; /* when these patterns were first followed, in nanoseconds */

    hats_stream **streams; /* by id */
    size_t stream_count;
    size_t stream_capacity;
    uint64_t next_id;
    void *logs; /* a tsearch tree */

    size_t open_count;
    size_t open_budget;
    size_t next_to_close;
    size_t unpacking_count;

    hats_stream *queue_first;
    hats_stream *queue_last;
    size_t queue_count;
    hats_contents plain; /* lends its memory to each plain file in turn */
    hats_buffer mark;

    uint64_t survey_number;
    int64_t survey_at;       /* when the next is due */
    int64_t survey_earliest; /* so that surveys leave time for reading */
    bool is_survey_wanted;   /* for a reason, and not just as a routine */
    int64_t breathe_at;

    hats_watches watches;
    hats_problems problems;
    hats_input input;
    int signals;
    bool is_stopping;

    /* After a fault nothing more reaches the writer, so callers need not stop at once. */
    bool has_failed;
    hats_error error;
};

static inline int64_t hats_clock_ns(clockid_t clock) {
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 * HATS_NS_PER_MS + now.tv_nsec;
}

/* In milliseconds, from no particular start, and never 0. */
static inline int64_t hats_follow_now(void) {
    return hats_clock_ns(CLOCK_MONOTONIC) / HATS_NS_PER_MS + 3600 * 1000;
}

/* Whether a file's time is within `ms` of the present. */
static inline bool hats_is_recent(int64_t file_time, int64_t ms) {
    const int64_t age = hats_clock_ns(CLOCK_REALTIME) / HATS_NS_PER_MS - file_time / HATS_NS_PER_MS;
    return age > -ms && age < ms;
}

static inline bool hats_is_idle(int64_t modified) {
    return !hats_is_recent(modified, HATS_NS_PER_DAY / HATS_NS_PER_MS);
}

/* Makes it a fault if an allocation failed. Returns `has_memory`. */
static inline bool hats_follow_need(hats_follower *follower, bool has_memory) {
    if (!has_memory && !follower->has_failed) {
        follower->has_failed = !hats_out_of_memory(&follower->error);
    }
    return has_memory;
}

static inline void hats_follow_want_survey(hats_follower *follower, int64_t within_ms) {
    const int64_t wanted = hats_follow_now() + within_ms;
    const int64_t at = wanted > follower->survey_earliest ? wanted : follower->survey_earliest;
    follower->survey_at = at < follower->survey_at ? at : follower->survey_at;
    follower->is_survey_wanted = true;
}

enum {
    /* Long enough to take the renames of one rotation together. */
    HATS_SURVEY_SOON_MS = 10,
    HATS_SURVEY_LATER_MS = 100,
    /* A listing can overlook a file that is being renamed. */
    HATS_MISSES_TO_BE_GONE = 3,
    /* A packed file that is cut short and has been left for this long is not being written. */
    HATS_PACKING_PAUSE_MS = 2000,
};

#endif
