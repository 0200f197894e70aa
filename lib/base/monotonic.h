/* CLOCK_MONOTONIC, for deadlines and for timing. No hash or verdict may depend on it. */
#ifndef HATS_BASE_MONOTONIC_H
#define HATS_BASE_MONOTONIC_H

#include <stdint.h>
#include <time.h>

static inline int64_t hats_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t hats_monotonic_ms(void) {
    return hats_monotonic_ns() / 1000000;
}

#endif
