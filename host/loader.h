/* Loads a plugin, and holds its descriptor to the ABI before anything is called through it. */
#ifndef HATS_HOST_LOADER_H
#define HATS_HOST_LOADER_H

#include "base/error.h"
#include "crypto/hash.h"

#include <hats/hats.h>

enum {
    HATS_PLUGIN_MAX_SIZE = 256 * 1024 * 1024
};

typedef struct {
    const hats_plugin *plugin;
    char *path;
    bool is_shipped;
    uint8_t sha256[HATS_HASH_SIZE]; /* of a plugin that is not shipped; see hats_module_sha256 */
    void *handle;
    int copy_fd; /* -1 if the file itself is loaded */
} hats_module;

/* `pin`, unless NULL, is the SHA-256 that the file must have; it is checked before any of the
 * plugin's code runs. Call hats_module_unload afterwards, whatever these return. */
HATS_MUST_USE bool hats_module_load(hats_module *module, const char *path, const uint8_t *pin,
                                    hats_error *error);
HATS_MUST_USE bool hats_module_load_shipped(hats_module *module, const char *name,
                                            const uint8_t *pin, hats_error *error);

/* Accepts a zeroed module. */
void hats_module_unload(hats_module *module);

HATS_MUST_USE bool hats_module_sha256(const hats_module *module, uint8_t sha256[HATS_HASH_SIZE],
                                      hats_error *error);

#endif
