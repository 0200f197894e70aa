/* Independent pieces of work on several threads. */
#ifndef HATS_BASE_PARALLEL_H
#define HATS_BASE_PARALLEL_H

#include <stddef.h>
#include <stdint.h>

enum {
    HATS_MAX_JOBS = 256
};

/* `jobs`, or fewer where a limit on the address space (ulimit -v) would leave the work too little
 * beside that many threads. From 1 to HATS_MAX_JOBS. */
uint32_t hats_jobs_that_fit(uint32_t jobs);

/* Calls work(context, i) once for each i below `count`, on up to `jobs` threads of which the caller
 * is one, and returns when all are done. It cannot fail: without threads the caller does it all.
 * Threads are started for each call, so give it a millisecond of work or more. */
void hats_parallel_for(uint32_t jobs, size_t count, void (*work)(void *context, size_t index),
                       void *context);

#endif
