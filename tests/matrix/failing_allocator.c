/* Preloaded, it fails the allocation numbered HATS_FAIL_ALLOCATION among those that Matrix's stages
 * and command module make themselves, and says so. RocksDB's own would end the process. */
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static bool must_fail(const void *caller) {
    static uint64_t made;
    const char *doomed = getenv("HATS_FAIL_ALLOCATION");
    struct dl_find_object found;
    if (doomed == NULL || _dl_find_object((void *)caller, &found) != 0) {
        return false;
    }
    const char *name = strrchr(found.dlfo_link_map->l_name, '/');
    return name != NULL && strncmp(name, "/matrix", 7) == 0 &&
           made++ == strtoull(doomed, NULL, 10) && write(STDERR_FILENO, "(failed)\n", 9) == 9;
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
