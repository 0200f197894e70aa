#include "base/work_ring.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STACK_SIZE = 2 * 1024 * 1024
};

struct hats_work_ring {
    void (*work)(void *context, size_t slot);
    void *context;
    size_t slots;
    uint32_t jobs;
    uint64_t taken;
    size_t helper_count;
    pthread_t helpers[HATS_MAX_JOBS];

    pthread_mutex_t lock; /* for what follows, though the owner may read `submitted` without it */
    pthread_cond_t changed;
    uint64_t submitted;
    uint64_t started;
    bool is_closing;
    bool is_done[];
};

hats_work_ring *hats_work_ring_new(uint32_t jobs, size_t slots,
                                   void (*work)(void *context, size_t slot), void *context) {
    hats_work_ring *ring = calloc(1, sizeof *ring + slots * sizeof ring->is_done[0]);
    if (ring != NULL) {
        ring->work = work;
        ring->context = context;
        ring->slots = slots;
        ring->jobs = hats_jobs_that_fit(jobs);
        pthread_mutex_init(&ring->lock, NULL);
        pthread_cond_init(&ring->changed, NULL);
    }
    return ring;
}

size_t hats_work_ring_count(const hats_work_ring *ring) {
    return (size_t)(ring->submitted - ring->taken);
}

size_t hats_work_ring_next_slot(const hats_work_ring *ring) {
    return (size_t)(ring->submitted % ring->slots);
}

/* With the lock held, which it lets go meanwhile. */
static void work_or_wait(hats_work_ring *ring) {
    if (ring->started == ring->submitted) {
        pthread_cond_wait(&ring->changed, &ring->lock);
        return;
    }
    const size_t slot = (size_t)(ring->started++ % ring->slots);
    pthread_mutex_unlock(&ring->lock);
    ring->work(ring->context, slot);
    pthread_mutex_lock(&ring->lock);
    ring->is_done[slot] = true;
    pthread_cond_broadcast(&ring->changed);
}

static void *help(void *argument) {
    hats_work_ring *ring = argument;
    pthread_mutex_lock(&ring->lock);
    while (!ring->is_closing) {
        work_or_wait(ring);
    }
    pthread_mutex_unlock(&ring->lock);
    return NULL;
}

static void add_helper(hats_work_ring *ring) {
    pthread_attr_t attributes;
    if (ring->helper_count + 1 < ring->jobs && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        ring->helper_count +=
            pthread_create(&ring->helpers[ring->helper_count], &attributes, help, ring) == 0;
        pthread_attr_destroy(&attributes);
    }
}

void hats_work_ring_submit(hats_work_ring *ring) {
    pthread_mutex_lock(&ring->lock);
    ring->is_done[hats_work_ring_next_slot(ring)] = false;
    const bool is_queueing = ring->submitted++ > ring->started;
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    if (is_queueing) {
        add_helper(ring);
    }
}

size_t hats_work_ring_take(hats_work_ring *ring) {
    const size_t slot = (size_t)(ring->taken++ % ring->slots);
    pthread_mutex_lock(&ring->lock);
    while (!ring->is_done[slot]) {
        work_or_wait(ring);
    }
    pthread_mutex_unlock(&ring->lock);
    return slot;
}

void hats_work_ring_free(hats_work_ring *ring) {
    if (ring == NULL) {
        return;
    }
    pthread_mutex_lock(&ring->lock);
    ring->is_closing = true;
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    for (size_t i = 0; i < ring->helper_count; i++) {
        pthread_join(ring->helpers[i], NULL);
    }
    pthread_cond_destroy(&ring->changed);
    pthread_mutex_destroy(&ring->lock);
    free(ring);
}
