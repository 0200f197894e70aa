#include "dynamic.h"

void *hats_dynamic_open(const char *file, const char **cause) {
    (void)file;
    *cause = "this hats was built with HATS_STATIC_STAGES, as the web page and the npm package "
             "are, and loads no shared object";
    return NULL;
}

void *hats_dynamic_symbol(void *handle, const char *name) {
    (void)handle;
    (void)name;
    return NULL;
}

void hats_dynamic_close(void *handle) {
    (void)handle;
}
