#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

/* glibc reserves 72 MiB for a thread's stack and heap, and as much again is left for the work. */
enum {
    SPACE_PER_JOB = 144 * 1024 * 1024
};

uint32_t hats_jobs_that_fit(uint32_t jobs) {
    struct rlimit space;
    if (jobs > 1 && getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur / SPACE_PER_JOB < jobs) {
        jobs = (uint32_t)(space.rlim_cur / SPACE_PER_JOB);
    }
    return jobs < 1 ? 1 : jobs < HATS_MAX_JOBS ? jobs : HATS_MAX_JOBS;
}

typedef struct {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
} queue;

static void *drain(void *argument) {
    queue *pieces = argument;
    for (size_t i; (i = atomic_fetch_add(&pieces->next, 1)) < pieces->count;) {
        pieces->work(pieces->context, i);
    }
    return NULL;
}

void hats_parallel_for(uint32_t jobs, size_t count, void (*work)(void *context, size_t index),
                       void *context) {
    queue pieces = {.count = count, .work = work, .context = context};
    pthread_t helpers[HATS_MAX_JOBS];
    size_t started = 0;
    jobs = count > 1 ? hats_jobs_that_fit(jobs) : 1;
    while (started + 1 < jobs && started + 1 < count &&
           pthread_create(&helpers[started], NULL, drain, &pieces) == 0) {
        started++;
    }
    drain(&pieces);
    for (size_t i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
}
