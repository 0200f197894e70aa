#include "compress/zstd_library.h"

#ifdef HATS_STATIC_STAGES

bool hats_zstd_load(hats_zstd_library *library, const char *name, hats_error *error) {
    (void)name;
    (void)error;
    *library = (hats_zstd_library){ZSTD_createDStream, ZSTD_freeDStream, ZSTD_decompressStream,
                                   ZSTD_getErrorCode, ZSTD_getErrorName};
    return true;
}

#else

#include <dlfcn.h>

#ifdef __APPLE__
#define LIBRARY_NAME "libzstd.1.dylib"
#else
#define LIBRARY_NAME "libzstd.so.1"
#endif

/* ISO C has no cast from an object pointer to a function pointer. */
static bool find(void *handle, const char *symbol, void *function) {
    void *found = dlsym(handle, symbol);
    memcpy(function, &found, sizeof found);
    return found != NULL;
}

static bool find_all(void *handle, hats_zstd_library *library) {
    return find(handle, "ZSTD_createDStream", &library->create) &&
           find(handle, "ZSTD_freeDStream", &library->release) &&
           find(handle, "ZSTD_decompressStream", &library->decompress) &&
           find(handle, "ZSTD_getErrorCode", &library->error_code) &&
           find(handle, "ZSTD_getErrorName", &library->error_name);
}

bool hats_zstd_load(hats_zstd_library *library, const char *name, hats_error *error) {
    /* The Python wheel carries libzstd under another name, and so links it beforehand. */
    if (find_all(RTLD_DEFAULT, library)) {
        return true;
    }
    void *handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    if (handle != NULL && find_all(handle, library)) {
        return true;
    }
    const char *cause = dlerror();
    return hats_fault(error, "%s: libzstd is needed to read it, and cannot be loaded: %s", name,
                      cause != NULL ? cause : "no cause given");
}

#endif
