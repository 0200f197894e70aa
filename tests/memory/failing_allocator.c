/* Preloaded, it fails the allocation numbered HATS_FAIL_ALLOCATION, whoever makes it, and says so.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static bool must_fail(void) {
    static atomic_ullong made;
    const char *doomed = getenv("HATS_FAIL_ALLOCATION");
    if (doomed == NULL || atomic_fetch_add(&made, 1) != strtoull(doomed, NULL, 10) ||
        write(STDERR_FILENO, "(failed)\n", 9) != 9) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

EXPORT void *malloc(size_t size) {
    return must_fail() ? NULL : __libc_malloc(size);
}

EXPORT void *calloc(size_t nmemb, size_t size) {
    return must_fail() ? NULL : __libc_calloc(nmemb, size);
}

EXPORT void *realloc(void *ptr, size_t size) {
    return must_fail() ? NULL : __libc_realloc(ptr, size);
}
