/* A bundle is skimmed before it is read, but a stream can be read only once, and a packed file only
 * in order. This keeps a copy of either, unpacked, as far as it has been read. */
#ifndef HATS_BUNDLE_UNPACKED_H
#define HATS_BUNDLE_UNPACKED_H

#include "bundle/read.h"
#include "compress/stream.h"
#include "log/spool.h"

typedef struct {
    const char *name;
    hats_unpacker *unpacker;
    bool has_ended;
    hats_spool bytes;
    uint64_t offset;
} hats_unpacked_bundle;

/* `name` must outlive it, and starts the errors of unpacking. Close it whatever this returns. */
HATS_MUST_USE bool hats_unpacked_bundle_open(hats_unpacked_bundle *copy, hats_source source,
                                             const char *name, hats_error *error);
void hats_unpacked_bundle_close(hats_unpacked_bundle *copy);

/* Reads from the start. An earlier input of the same copy must not be used again. */
hats_bundle_input hats_unpacked_bundle_input(hats_unpacked_bundle *copy, hats_cpu cpu);

#endif
