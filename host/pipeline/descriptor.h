/* Holds a plugin's descriptor to the ABI, before anything is called through it. */
#ifndef HATS_HOST_PIPELINE_DESCRIPTOR_H
#define HATS_HOST_PIPELINE_DESCRIPTOR_H

#include "base/error.h"

#include <hats/plugin.h>

/* Reads only the version and the size, which every ABI starts with. Messages name `path`. */
HATS_MUST_USE bool hats_descriptor_check_version(const hats_plugin *plugin, const char *path,
                                                 hats_error *error);
HATS_MUST_USE bool hats_descriptor_check(const hats_plugin *plugin, const char *path,
                                         hats_error *error);

/* Checks what a plugin exports, and copies it to `plugin` with NULL for what its ABI lacked. */
HATS_MUST_USE bool hats_descriptor_take(const hats_plugin *exported, const char *path,
                                        hats_plugin *plugin, hats_error *error);

/* Loads `file` into this process, which runs its constructors, and takes its descriptor. Whatever
 * this returns, `*handle` is NULL or for hats_dynamic_close. */
HATS_MUST_USE bool hats_descriptor_load(const char *file, const char *path, void **handle,
                                        hats_plugin *plugin, hats_error *error);

/* The stage may read this field, annotation or fact. */
bool hats_declares_field(const hats_plugin *plugin, const char *name);

#endif
