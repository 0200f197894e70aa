/* A plugin's descriptor as a message. */
#ifndef HATS_HOST_DESCRIPTION_H
#define HATS_HOST_DESCRIPTION_H

#include "wire.h"

enum {
    HATS_DESCRIPTION_MAX_SIZE = 64 * 1024
};

void hats_description_put(hats_buffer *out, const hats_plugin *plugin);

/* For each function that the plugin has, `*plugin` gets that of `stand_in`. The result has yet to
 * be held to the ABI. */
void hats_description_take(hats_wire_reader *in, const hats_plugin *stand_in, hats_plugin *plugin);

/* The fields that a batch carries for each record: those listed and, for a stage that needs
 * payloads, the entries. NULL if memory runs out. */
HATS_MUST_USE const char **hats_carried_fields(const hats_plugin *plugin, hats_arena *arena,
                                               size_t *count);

#endif
