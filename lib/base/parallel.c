#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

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
    while (started + 1 < jobs && started + 1 < count && started < HATS_MAX_JOBS &&
           pthread_create(&helpers[started], NULL, drain, &pieces) == 0) {
        started++;
    }
    drain(&pieces);
    for (size_t i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
}
