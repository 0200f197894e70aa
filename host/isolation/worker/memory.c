/* The kernel enforces the limit on memory by making allocations fail. A stage that carried on
 * without one would give a result that depends on the limit, so here that is the end. */
#include "worker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STACK_FILLED = 64 * 1024
};

static char verdict[160];
static uint8_t freed_byte; /* fresh memory has its complement, as with M_PERTURB */

__attribute__((noinline)) void hats_memory_fill_stack(void) {
    if (freed_byte != 0) {
        uint8_t stack[STACK_FILLED];
        memset(stack, freed_byte ^ UINT8_MAX, sizeof stack);
        __asm__ volatile("" : : "r"(stack) : "memory");
    }
}

#if defined(__GLIBC__)

#include <malloc.h>

#define REPLACES_LIBC __attribute__((visibility("default")))

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

/* M_PERTURB leaves out the blocks that glibc hands out of its per-thread cache. */
static void *granted(void *memory, size_t size_to_fill) {
    if (memory == NULL && verdict[0] != '\0') {
        hats_channel_die(verdict);
    }
    return memory != NULL && freed_byte != 0 ? memset(memory, freed_byte ^ UINT8_MAX, size_to_fill)
                                             : memory;
}

REPLACES_LIBC void *malloc(size_t size) {
    return granted(libc_malloc(size), size);
}

REPLACES_LIBC void *calloc(size_t nmemb, size_t size) {
    return granted(libc_calloc(nmemb, size), 0);
}

REPLACES_LIBC void *realloc(void *ptr, size_t size) {
    const size_t before = freed_byte != 0 ? malloc_usable_size(ptr) : size;
    uint8_t *memory = libc_realloc(ptr, size);
    if (memory != NULL && size > before) {
        granted(memory + before, size - before);
    }
    return size > 0 ? granted(memory, 0) : memory;
}

REPLACES_LIBC void *aligned_alloc(size_t alignment, size_t size) {
    return granted(libc_memalign(alignment, size), size);
}

REPLACES_LIBC int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) {
        return EINVAL;
    }
    *memptr = aligned_alloc(alignment, size);
    return *memptr != NULL ? 0 : ENOMEM;
}

#endif

void hats_memory_watch(uint32_t megabytes, uint8_t fill) {
    snprintf(verdict, sizeof verdict,
             "it ran out of memory at its limit of %u megabytes; if it needs more, raise "
             "\"limits: {megabytes: N}\"",
             megabytes);
    freed_byte = fill;
#if defined(M_PERTURB)
    mallopt(M_PERTURB, fill);
#endif
}
