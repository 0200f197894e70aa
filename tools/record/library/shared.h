/* What a program's threads share with the trail's own. Only that thread touches the writer, so the
 * child of a fork, which does not have it, cannot write. */
#ifndef HATS_RECORD_LIBRARY_SHARED_H
#define HATS_RECORD_LIBRARY_SHARED_H

#include "base/buffer.h"
#include "tools/record/writer/writer.h"

#include <hats/trail.h>
#include <pthread.h>

/* Waking the thread costs more than recording a short message. So after a turn that had messages it
 * lets more gather, for this long or up to this size, unless someone waits. */
enum {
    HATS_GATHER_MS = 2,
    HATS_GATHER_SIZE = 256 * 1024
};

struct hats_producer_trail {
    /* Set before the thread starts. */
    hats_producer_trail_options options;
    const char *directory; /* only until the trail is open */
    hats_buffer passphrase;
    pthread_t thread;

    /* For forks.c. */
    hats_trail_writer *writer;
    struct hats_producer_trail *next;
    bool is_in_child;

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t has_work;
    pthread_cond_t has_progress;
    hats_buffer queue; /* for each message a field with its source, and one with its line */
    uint64_t added;    /* counts of messages */
    uint64_t wanted;
    uint64_t durable;
    bool is_open;
    bool is_gathering;
    bool is_full; /* the writer has no room */
    bool is_closing;
    bool is_terminating; /* the process ends once the trail is sealed */
    bool has_ended;      /* the thread has done its last work */
    bool is_finished;    /* the thread is joined, and the writer is freed */
    bool has_failed;
    hats_error failure;
};

/* Returns `ok`, and unless that is true tells the caller of `cause`. */
bool hats_trail_conclude(bool ok, const hats_error *cause, hats_producer_error *error);

/* The trail's thread. `context` is the trail. */
void *hats_trail_serve(void *context);

/* Starts a thread that takes no signals. */
HATS_MUST_USE bool hats_trail_start_thread(pthread_t *thread, void *(*run)(void *), void *context,
                                           hats_error *error);

/* For all the trails of this process, from now on. Call it once a trail is watched. */
HATS_MUST_USE bool hats_trail_seal_on_sigterm(hats_error *error);

/* Between these two, the child of a fork gives up the trail's lock, and marks the trail. */
HATS_MUST_USE bool hats_forks_watch(hats_producer_trail *trail, hats_error *error);
void hats_forks_forget(hats_producer_trail *trail);

/* Returns the newest of the watched trails. Until unlocking, none is added or freed, and a fork
 * waits. */
hats_producer_trail *hats_forks_lock(void);
void hats_forks_unlock(void);

/* Leaves the trail without a writer, so that no child meets one that is half freed. */
hats_trail_writer *hats_forks_take_writer(hats_producer_trail *trail);

/* For condition variables whose deadlines no step of the clock moves. */
void hats_condition_start(pthread_cond_t *condition);
struct timespec hats_deadline_in(int32_t milliseconds);

#endif
