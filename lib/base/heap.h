#ifndef HATS_BASE_HEAP_H
#define HATS_BASE_HEAP_H

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* For a program that makes many short runs. glibc would hand each run's pages back to the kernel
 * and fault them in again for the next, which shows beside a small bundle's time. */
static inline void hats_keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 2 * 1024 * 1024);
    mallopt(M_TRIM_THRESHOLD, 4 * 1024 * 1024);
#endif
}

#endif
