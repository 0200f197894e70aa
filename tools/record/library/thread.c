/* The trail's own thread, which hands the queue to the writer. */
#include "shared.h"

#include "tools/record/writer/records.h"

#include <signal.h>
#include <time.h>

/* macOS cannot choose a condition variable's clock. */
#ifdef __APPLE__
#define DEADLINE_CLOCK CLOCK_REALTIME
#else
#define DEADLINE_CLOCK CLOCK_MONOTONIC
#endif

enum {
    STACK_SIZE = 2 * 1024 * 1024,
    MOST_KEPT = 16 * 1024 * 1024 /* memory that one large message does not hold on to */
};

bool hats_trail_start_thread(pthread_t *thread, void *(*run)(void *), void *context,
                             hats_error *error) {
    sigset_t all, before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int cause = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return cause == 0 || hats_fault(error, "cannot start a thread: %s", strerror(cause));
}

void hats_condition_start(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, DEADLINE_CLOCK);
#endif
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

struct timespec hats_deadline_in(int32_t milliseconds) {
    struct timespec now = {0};
    (void)clock_gettime(DEADLINE_CLOCK, &now);
    const int64_t nanoseconds = now.tv_nsec + (int64_t)milliseconds * 1000000;
    return (struct timespec){.tv_sec = now.tv_sec + (time_t)(nanoseconds / 1000000000),
                             .tv_nsec = (long)(nanoseconds % 1000000000)};
}

/* One turn of the thread, which it takes without the mutex. */
typedef struct {
    hats_buffer batch;
    uint64_t taken; /* messages so far, with these */
    bool has_messages;
    bool is_last;
    bool must_flush;
    bool is_durable;
    int32_t wait_ms;
} turn;

static void begin_turn(hats_producer_trail *trail, turn *now) {
    now->is_last = trail->is_closing;
    now->must_flush = trail->wanted > trail->durable;
    now->is_durable = false;
    if (!trail->is_full || now->is_last) {
        const hats_buffer empty = now->batch;
        now->batch = trail->queue;
        now->taken = trail->added;
        trail->queue = empty;
        pthread_cond_broadcast(&trail->has_progress);
    }
    now->has_messages = now->batch.size > 0;
}

static bool take_turn(hats_trail_writer *writer, turn *now, hats_error *error) {
    hats_writer_step step = {.is_one_line = true};
    for (hats_bytes rest = hats_buffer_bytes(&now->batch);
         hats_field_take(&rest, &step.source) && hats_field_take(&rest, &step.text);) {
        if (!hats_writer_add(writer, &step, error)) {
            return false;
        }
    }
    hats_buffer_truncate(&now->batch, 0);
    if (now->batch.capacity > MOST_KEPT) {
        hats_buffer_free(&now->batch);
    }
    if (now->is_last) {
        return hats_writer_finish(writer, error);
    }
    return (!now->must_flush || hats_writer_flush(writer, &now->is_durable, error)) &&
           hats_writer_tick(writer, &now->wait_ms, error);
}

static void end_turn(hats_producer_trail *trail, const turn *now) {
    trail->is_full = !hats_writer_has_room(trail->writer);
    if (now->is_durable) {
        trail->durable = now->taken;
    }
    pthread_cond_broadcast(&trail->has_progress);
    const bool was_refused = now->must_flush && !now->is_durable;
    trail->is_gathering = now->has_messages;
    const size_t enough = trail->is_gathering ? HATS_GATHER_SIZE : 1;
    const bool can_take = trail->queue.size >= enough && !trail->is_full;
    const bool can_flush = trail->wanted > trail->durable && !was_refused;
    if (!can_take && !can_flush && !trail->is_closing) {
        const struct timespec deadline =
            hats_deadline_in(trail->is_gathering ? HATS_GATHER_MS : now->wait_ms);
        (void)pthread_cond_timedwait(&trail->has_work, &trail->mutex, &deadline);
    }
}

static bool serve(hats_producer_trail *trail, hats_error *error) {
    turn now = {0};
    pthread_mutex_lock(&trail->mutex);
    trail->is_open = true;
    bool ok = true;
    while (ok && !now.is_last) {
        begin_turn(trail, &now);
        pthread_mutex_unlock(&trail->mutex);
        ok = take_turn(trail->writer, &now, error);
        pthread_mutex_lock(&trail->mutex);
        if (ok) {
            end_turn(trail, &now);
        }
    }
    pthread_mutex_unlock(&trail->mutex);
    hats_buffer_free(&now.batch);
    return ok;
}

static hats_bytes watching(void *context) {
    (void)context;
    return hats_bytes_of("{\"event\":\"watching\",\"messages\":true}");
}

void *hats_trail_serve(void *context) {
    hats_producer_trail *trail = context;
    const hats_writer_options options = {.key = trail->options.key,
                                         .segment_ms = trail->options.segment_ms,
                                         .watching = watching,
                                         .note = trail->options.note,
                                         .context = trail->options.context,
                                         .passphrase = hats_buffer_bytes(&trail->passphrase)};
    hats_error error;
    trail->writer = hats_writer_open(trail->directory, &options, &error);
    const bool takes_sigterm = (trail->options.flags & HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM) != 0;
    const bool ok = trail->writer != NULL && hats_forks_watch(trail, &error) &&
                    (!takes_sigterm || hats_trail_seal_on_sigterm(&error)) && serve(trail, &error);
    pthread_mutex_lock(&trail->mutex);
    if (!ok) {
        trail->has_failed = true;
        trail->failure = error;
    }
    trail->has_ended = true;
    pthread_cond_broadcast(&trail->has_progress);
    pthread_mutex_unlock(&trail->mutex);
    return NULL;
}
