/* The recorder's main loop: survey, read, let the writer work, and wait. */
#include "follower.h"
#include "marks.h"
#include "reading.h"
#include "survey.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    /* After a notice the next ones are left to gather, so that a busy file is read in batches. */
    GATHER_MS = 10,
    RETRY_MS = 25,
    /* How long it goes on reading what is already there, before it obeys a signal. */
    BEFORE_SEAL_MS = 500,
    BEFORE_STOP_MS = 2000,
    /* With --once, how long it waits for a rotation that is under way. */
    SETTLE_MS = 5000,
    BEHIND_EVERY_MS = 250,
};

/* Times are hats_follow_now's, or 0. */
typedef struct {
    int64_t seal_by;
    int64_t stop_by;
    int64_t busy_at;
    int64_t noticed_at;
    int64_t behind_at;
} loop_times;

static void take_signals(hats_follower *follower, loop_times *times) {
    struct signalfd_siginfo signal;
    while (read(follower->signals, &signal, sizeof signal) == (ssize_t)sizeof signal) {
        if (signal.ssi_signo == SIGUSR2 || signal.ssi_signo == SIGIO ||
            signal.ssi_signo == SIGPIPE || signal.ssi_signo == SIGXFSZ) {
            continue;
        }
        if (signal.ssi_signo == SIGUSR1 && times->seal_by == 0) {
            times->seal_by = hats_follow_now() + BEFORE_SEAL_MS;
        }
        if ((signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGINT) && !follower->is_stopping) {
            follower->is_stopping = true;
            times->stop_by = hats_follow_now() + BEFORE_STOP_MS;
        }
        follower->survey_earliest = 0;
        hats_follow_want_survey(follower, 0);
    }
}

static int64_t sooner(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static void wait_for_news(hats_follower *follower, loop_times *times, int64_t wait_ms) {
    const int64_t now = hats_follow_now();
    const bool is_gathering = now < times->noticed_at + GATHER_MS;
    const bool takes_input = follower->input.is_open && hats_writer_has_room(follower->writer);
    wait_ms = sooner(wait_ms, follower->survey_at - now);
    if (follower->queue_count > 0 || follower->input.held.size > 0 || times->seal_by != 0 ||
        follower->is_stopping) {
        wait_ms = sooner(wait_ms, RETRY_MS);
    }
    if (is_gathering) {
        wait_ms = sooner(wait_ms, GATHER_MS);
    }
    struct pollfd sources[] = {
        {.fd = follower->signals, .events = POLLIN},
        {.fd = is_gathering ? -1 : follower->watches.fd, .events = POLLIN},
        {.fd = takes_input ? STDIN_FILENO : -1, .events = POLLIN},
    };
    (void)poll(sources, HATS_COUNT(sources), wait_ms > 0 ? (int)wait_ms : 0);
    if (sources[0].revents != 0) {
        take_signals(follower, times);
    }
    if (sources[1].revents != 0) {
        hats_watches_read(follower);
        times->noticed_at = hats_follow_now();
    }
}

static bool is_caught_up(const hats_follower *follower) {
    return follower->queue_count == 0 && !follower->is_survey_wanted;
}

static bool has_nothing_left(const hats_follower *follower, const loop_times *times) {
    if (follower->input.is_open || follower->queue_count > 0) {
        return false;
    }
    if (follower->options.is_once) {
        return !follower->is_survey_wanted || hats_follow_now() - times->busy_at >= SETTLE_MS;
    }
    /* It was given standard input and no pattern. */
    return follower->options.pattern_count > 0 &&
           follower->patterns.plain_count + follower->patterns.wild_count == 0;
}

/* With a full disk it does not end by itself, because what it holds may be in no file. */
static bool is_all_durable(hats_follower *follower) {
    bool is_durable = false;
    if (!follower->has_failed) {
        follower->has_failed = !hats_writer_flush(follower->writer, &is_durable, &follower->error);
    }
    return is_durable;
}

static void tell_how_far_behind(hats_follower *follower, loop_times *times) {
    if (follower->queue_count == 0 || hats_follow_now() >= times->behind_at) {
        hats_writer_set_behind(follower->writer, hats_reading_bytes_behind(follower));
        times->behind_at = hats_follow_now() + BEHIND_EVERY_MS;
    }
}

/* False when it is time to stop. */
static bool go_round(hats_follower *follower, loop_times *times) {
    const bool is_routine_wanted = !follower->options.is_once || follower->survey_number == 0;
    if (!follower->is_survey_wanted && !is_routine_wanted) {
        follower->survey_at = INT64_MAX;
    }
    if (hats_follow_now() >= follower->survey_at) {
        hats_survey(follower);
    }
    const bool has_input = hats_input_read(follower);
    const bool is_busy = hats_reading_round(follower) || has_input;
    const int64_t now = hats_follow_now();
    times->busy_at = is_busy ? now : times->busy_at;
    tell_how_far_behind(follower, times);

    const bool is_idle = !is_busy && is_caught_up(follower);
    if (follower->is_stopping && (is_idle || now >= times->stop_by)) {
        return false;
    }
    if (has_nothing_left(follower, times) && is_all_durable(follower)) {
        return false;
    }
    if (times->seal_by != 0 && (is_idle || now >= times->seal_by) && !follower->has_failed) {
        times->seal_by = 0;
        follower->has_failed = !hats_writer_seal(follower->writer, &follower->error);
    }
    const int32_t wait_ms = hats_reading_tick(follower);
    wait_for_news(follower, times, is_busy ? 0 : wait_ms);
    return !follower->has_failed;
}

static bool find_trail(hats_follower *follower, hats_error *error) {
    const int fd = open(follower->options.trail, O_PATH | O_CLOEXEC);
    const int problem = fd >= 0 ? hats_stamp_at(fd, "", &follower->trail) : errno;
    if (fd >= 0) {
        (void)close(fd);
    }
    return problem == 0 || hats_fail(error, "%s: %s", follower->options.trail, strerror(problem));
}

bool hats_follower_run(hats_follower *follower, hats_trail_writer *writer, hats_error *error) {
    follower->writer = writer;
    if (!find_trail(follower, error)) {
        return false;
    }
    hats_marks_load(follower);
    hats_input_start(follower);
    loop_times times = {.busy_at = hats_follow_now()};
    while (!follower->has_failed && go_round(follower, &times)) {
    }
    hats_input_flush(follower);
    if (follower->has_failed) {
        *error = follower->error;
    }
    return !follower->has_failed;
}
