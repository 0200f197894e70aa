/* Preloaded, it fails the allocation numbered HATS_FAIL_ALLOCATION, and says so. With
 * HATS_FAIL_WITHIN it counts only those made by the shared objects whose names start so. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static bool counts(const void *caller) {
    const char *within = getenv("HATS_FAIL_WITHIN");
    const char *slash = NULL;
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object found;
    if (within != NULL && _dl_find_object((void *)caller, &found) == 0) {
        slash = strrchr(found.dlfo_link_map->l_name, '/');
    }
#else
    (void)caller;
#endif
    return within == NULL || (slash != NULL && strncmp(slash + 1, within, strlen(within)) == 0);
}

static bool must_fail(const void *caller) {
    static atomic_ullong made;
    const char *doomed = getenv("HATS_FAIL_ALLOCATION");
    if (doomed == NULL || !counts(caller) ||
        atomic_fetch_add(&made, 1) != strtoull(doomed, NULL, 10) ||
        write(STDERR_FILENO, "(failed)\n", 9) != 9) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

EXPORT void *malloc(size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

EXPORT void *calloc(size_t nmemb, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

EXPORT void *realloc(void *ptr, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_realloc(ptr, size);
}
