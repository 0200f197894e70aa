#include "dynamic.h"

#include <dlfcn.h>

void *hats_dynamic_open(const char *file, const char **cause) {
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL) {
        const char *text = dlerror();
        text = text != NULL ? text : "out of memory";
        const size_t size = strlen(file);
        const bool names_file =
            strncmp(text, file, size) == 0 && strncmp(text + size, ": ", 2) == 0;
        *cause = names_file ? text + size + 2 : text;
    }
    return handle;
}

void *hats_dynamic_symbol(void *handle, const char *name) {
    return dlsym(handle, name);
}

void hats_dynamic_close(void *handle) {
    dlclose(handle);
}
