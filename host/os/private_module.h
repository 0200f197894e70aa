/* The modules in the private directory, which keep heavy libraries out of a plain verify. */
#ifndef HATS_HOST_OS_PRIVATE_MODULE_H
#define HATS_HOST_OS_PRIVATE_MODULE_H

#include "dynamic.h"

#include <hats/hats.h>
#include <limits.h>
#include <stdio.h>

typedef void hats_private_function(void);

/* The module stays loaded, since its libraries may keep state that does not survive being unloaded.
 * On NULL, `*cause` says why. */
static inline hats_private_function *
hats_private_module_function(const char *file, const char *symbol, const char **cause) {
    char path[PATH_MAX + 128];
    snprintf(path, sizeof path, "%s/%s", hats_directory(HATS_PRIVATE_DIRECTORY), file);
    *cause = "it is from another release of hats";
    void *handle = hats_dynamic_open(path, cause);
    void *address = handle != NULL ? hats_dynamic_symbol(handle, symbol) : NULL;
    hats_private_function *function = NULL;
    memcpy(&function, &address, sizeof function); /* ISO C has no cast between the two */
    return function;
}

#endif
