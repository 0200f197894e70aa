/* Finds the installation from the library's own path, so that it can be moved. */
#include "locate.h"

#include <hats/hats.h>

#ifdef HATS_HAS_DLADDR
#include <dlfcn.h>
#endif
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

static char library[PATH_MAX];

static bool find_library(void) {
#ifdef HATS_HAS_DLADDR
    Dl_info found;
    return dladdr(relative, &found) != 0 && realpath(found.dli_fname, library) != NULL;
#else
    return snprintf(library, sizeof library, "%s", HATS_INSTALLED_LIBRARY) < (int)sizeof library;
#endif
}

/* At load time, because the library's path may be relative to a directory that the program leaves.
 */
__attribute__((constructor)) static void locate(void) {
    char prefix[PATH_MAX];
    if (!find_library()) {
        snprintf(library, sizeof library, "/nonexistent/lib/libhats");
    }
    snprintf(prefix, sizeof prefix, "%s", library);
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

const char *hats_library_path(void) {
    return library;
}

const char *hats_directory(uint32_t which) {
    return which < DIRECTORY_COUNT ? directories[which] : NULL;
}

const char *hats_version(void) {
    return HATS_VERSION;
}
