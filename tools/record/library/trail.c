/* The public functions on an open trail. */
#include "shared.h"

#include "keys/file.h"
#include "tools/record/writer/records.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_QUEUED = 4 * 1024 * 1024,
    KNOWN_FLAGS = HATS_PRODUCER_TRAIL_FAIL_WHEN_FULL | HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM,
};

_Static_assert((int)HATS_PRODUCER_TRAIL_MAX_MESSAGE < (int)HATS_WRITER_MAX_LINE, "room for the LF");

bool hats_trail_conclude(bool ok, const hats_error *cause, hats_producer_error *error) {
    if (!ok) {
        error->kind = cause->is_fault ? HATS_PRODUCER_FAULT : HATS_PRODUCER_ERROR;
        (void)snprintf(error->message, sizeof error->message, "%s", cause->message);
    }
    return ok;
}

static bool take_options(hats_producer_trail *trail, const hats_producer_trail_options *given,
                         hats_error *error) {
    if (given == NULL) {
        return true;
    }
    if (given->size != sizeof *given || (given->flags & ~(uint32_t)KNOWN_FLAGS) != 0) {
        return hats_fail(error, "the options are not of this release: set `size` to their size, "
                                "or upgrade the library");
    }
    trail->options = *given;
    hats_buffer_append_text(&trail->passphrase, given->passphrase != NULL ? given->passphrase : "");
    return !trail->passphrase.failed || hats_out_of_memory(error);
}

static bool has_not_failed(const hats_producer_trail *trail, hats_error *error) {
    if (trail->has_failed) {
        *error = trail->failure;
    }
    return !trail->has_failed;
}

static bool await_opening(hats_producer_trail *trail, hats_error *error) {
    pthread_mutex_lock(&trail->mutex);
    while (!trail->is_open && !trail->has_failed) {
        pthread_cond_wait(&trail->has_progress, &trail->mutex);
    }
    const bool ok = has_not_failed(trail, error);
    pthread_mutex_unlock(&trail->mutex);
    if (!ok) {
        pthread_join(trail->thread, NULL);
    }
    return ok;
}

/* Only once the thread has ended. */
static void release_writer(hats_producer_trail *trail) {
    hats_writer_free(hats_forks_take_writer(trail));
    hats_buffer_wipe(&trail->passphrase);
}

static void release(hats_producer_trail *trail) {
    hats_forks_forget(trail);
    hats_buffer_free(&trail->queue);
    pthread_cond_destroy(&trail->has_work);
    pthread_cond_destroy(&trail->has_progress);
    pthread_mutex_destroy(&trail->mutex);
    free(trail);
}

hats_producer_trail *hats_producer_trail_open(const char *directory,
                                              const hats_producer_trail_options *options,
                                              hats_producer_error *error) {
    hats_error cause;
    hats_producer_trail *trail = calloc(1, sizeof *trail);
    if (trail == NULL) {
        (void)hats_trail_conclude(hats_out_of_memory(&cause), &cause, error);
        return NULL;
    }
    trail->directory = directory;
    pthread_mutex_init(&trail->mutex, NULL);
    hats_condition_start(&trail->has_work);
    hats_condition_start(&trail->has_progress);
    const bool ok = take_options(trail, options, &cause) &&
                    hats_trail_start_thread(&trail->thread, hats_trail_serve, trail, &cause) &&
                    await_opening(trail, &cause);
    if (!hats_trail_conclude(ok, &cause, error)) {
        release_writer(trail);
        release(trail);
        return NULL;
    }
    return trail;
}

static bool check_process(const hats_producer_trail *trail, hats_error *error) {
    return !trail->is_in_child ||
           hats_fail(error, "the trail belongs to the process that opened it, and this is a child "
                            "of that one; give each process a trail of its own");
}

static bool check_sizes(size_t source, size_t message, hats_error *error) {
    if (source == 0 || source > HATS_PRODUCER_TRAIL_MAX_SOURCE) {
        return hats_fail(error, "a source's name has 1 to %d bytes",
                         HATS_PRODUCER_TRAIL_MAX_SOURCE);
    }
    return message <= HATS_PRODUCER_TRAIL_MAX_MESSAGE ||
           hats_fail(error, "a message must be shorter than 256 MiB; split it");
}

static bool await_room(hats_producer_trail *trail, bool *is_behind, hats_error *error) {
    while (trail->queue.size >= MOST_QUEUED && !trail->has_failed && !trail->is_closing) {
        if (trail->is_full && (trail->options.flags & HATS_PRODUCER_TRAIL_FAIL_WHEN_FULL) != 0) {
            *is_behind = true;
            return hats_fail(error, "the message was not added, because the trail's disk takes "
                                    "nothing; `hats trail info` says why");
        }
        pthread_cond_wait(&trail->has_progress, &trail->mutex);
    }
    while (trail->is_terminating) { /* an error would have the program act on its way out */
        pthread_cond_wait(&trail->has_progress, &trail->mutex);
    }
    if (trail->is_closing) {
        return hats_fail(error, "the message was not added, because the trail is closed");
    }
    return has_not_failed(trail, error);
}

static bool enqueue(hats_producer_trail *trail, hats_bytes source, hats_bytes message,
                    hats_error *error) {
    hats_buffer *queue = &trail->queue;
    const size_t before = queue->size;
    hats_field_append(queue, source);
    hats_buffer_append_le(queue, message.size + 1, 4);
    hats_buffer_append(queue, message.data, message.size);
    hats_buffer_append_byte(queue, '\n');
    if (queue->failed) {
        queue->failed = false;
        hats_buffer_truncate(queue, before);
        return hats_out_of_memory(error);
    }
    trail->added++;
    if (trail->is_gathering ? queue->size >= HATS_GATHER_SIZE : before == 0) {
        pthread_cond_signal(&trail->has_work);
    }
    return true;
}

/* A thread that was cancelled in a wait would keep the mutex. */
static int enter(hats_producer_trail *trail) {
    int cancelling = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    pthread_mutex_lock(&trail->mutex);
    return cancelling;
}

static void leave(hats_producer_trail *trail, int cancelling) {
    pthread_mutex_unlock(&trail->mutex);
    pthread_setcancelstate(cancelling, &cancelling);
}

static bool not_yet(const hats_error *cause, hats_producer_error *error) {
    (void)hats_trail_conclude(false, cause, error);
    error->kind = HATS_PRODUCER_TRAIL_NOT_YET;
    return false;
}

bool hats_producer_trail_add(hats_producer_trail *trail, const char *source, const void *message,
                             size_t size, hats_producer_error *error) {
    const hats_bytes name = hats_bytes_of(source != NULL ? source : "");
    hats_error cause;
    bool is_behind = false;
    bool ok = check_process(trail, &cause) && check_sizes(name.size, size, &cause);
    if (ok) {
        const int cancelling = enter(trail);
        ok = await_room(trail, &is_behind, &cause) &&
             enqueue(trail, name, (hats_bytes){message, size}, &cause);
        leave(trail, cancelling);
    }
    return is_behind ? not_yet(&cause, error) : hats_trail_conclude(ok, &cause, error);
}

static bool await_durable(hats_producer_trail *trail, int32_t timeout_ms, bool *is_behind,
                          hats_error *error) {
    const struct timespec deadline = hats_deadline_in(timeout_ms > 0 ? timeout_ms : 0);
    const uint64_t wanted = trail->added;
    if (wanted > trail->wanted) {
        trail->wanted = wanted;
        pthread_cond_signal(&trail->has_work);
    }
    for (int cause = 0; trail->durable < wanted && !trail->has_failed;) {
        if (cause != 0) {
            *is_behind = true;
            return hats_fail(error,
                             "the messages are not durable after %d ms, and are still waiting for "
                             "the disk",
                             timeout_ms);
        }
        cause = timeout_ms < 0
                    ? pthread_cond_wait(&trail->has_progress, &trail->mutex)
                    : pthread_cond_timedwait(&trail->has_progress, &trail->mutex, &deadline);
    }
    return trail->durable >= wanted || has_not_failed(trail, error);
}

bool hats_producer_trail_wait(hats_producer_trail *trail, int32_t timeout_ms,
                              hats_producer_error *error) {
    hats_error cause;
    bool is_behind = false;
    bool ok = check_process(trail, &cause);
    if (ok) {
        const int cancelling = enter(trail);
        ok = await_durable(trail, timeout_ms, &is_behind, &cause);
        leave(trail, cancelling);
    }
    return is_behind ? not_yet(&cause, error) : hats_trail_conclude(ok, &cause, error);
}

/* With the mutex held, which it gives up meanwhile. */
static void end_thread(hats_producer_trail *trail) {
    trail->is_closing = true;
    pthread_cond_signal(&trail->has_work);
    pthread_mutex_unlock(&trail->mutex);
    pthread_join(trail->thread, NULL);
    release_writer(trail);
    pthread_mutex_lock(&trail->mutex);
    if (!trail->has_failed) {
        trail->durable = trail->added;
    }
    trail->is_finished = true;
    pthread_cond_broadcast(&trail->has_progress);
}

bool hats_producer_trail_finish(hats_producer_trail *trail, hats_producer_error *error) {
    if (trail->is_in_child) {
        return true;
    }
    const int cancelling = enter(trail);
    if (!trail->is_closing) {
        end_thread(trail);
    }
    while (!trail->is_finished) {
        pthread_cond_wait(&trail->has_progress, &trail->mutex);
    }
    const bool ok = hats_trail_conclude(!trail->has_failed, &trail->failure, error);
    leave(trail, cancelling);
    return ok;
}

bool hats_producer_trail_close(hats_producer_trail *trail, hats_producer_error *error) {
    if (trail == NULL || trail->is_in_child) {
        return true;
    }
    const bool ok = hats_producer_trail_finish(trail, error);
    release(trail);
    return ok;
}
