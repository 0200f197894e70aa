/* Finds the installation from the library's own path, so that it can be moved. */
#include <hats/hats.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const relative[] = {
    [HATS_PLUGIN_DIRECTORY] = HATS_PLUGIN_DIR,
    [HATS_PRIVATE_DIRECTORY] = HATS_PRIVATE_DIR,
    [HATS_CONF_DIRECTORY] = HATS_CONF_DIR,
    [HATS_DATA_DIRECTORY] = HATS_DATA_DIR,
};

enum {
    DIRECTORY_COUNT = sizeof relative / sizeof relative[0]
};

static char directories[DIRECTORY_COUNT][PATH_MAX + 32];

/* At load time, because the library's path may be relative to a directory that the program leaves.
 */
__attribute__((constructor)) static void locate(void) {
    char prefix[PATH_MAX];
    Dl_info library;
    if (dladdr(relative, &library) == 0 || realpath(library.dli_fname, prefix) == NULL) {
        snprintf(prefix, sizeof prefix, "/nonexistent/lib/libhats");
    }
    for (uint32_t level = 0; level < 2; level++) { /* PREFIX/lib/libhats.so */
        char *slash = strrchr(prefix, '/');
        if (slash != NULL) {
            *slash = '\0';
        }
    }
    for (size_t i = 0; i < DIRECTORY_COUNT; i++) {
        snprintf(directories[i], sizeof directories[i], "%s/%s", prefix, relative[i]);
    }
}

const char *hats_directory(uint32_t which) {
    return which < DIRECTORY_COUNT ? directories[which] : NULL;
}

const char *hats_version(void) {
    return HATS_VERSION;
}
