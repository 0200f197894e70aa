/* Bytes as a file that nobody can change: a plugin, so that the bytes hashed are the bytes loaded,
 * or an input that was given in memory. */
#ifndef HATS_HOST_OS_SEALED_COPY_H
#define HATS_HOST_OS_SEALED_COPY_H

#include "base/error.h"

typedef struct {
    int fd;        /* keep it open while the plugin is loaded: the loader knows objects by path */
    char path[64]; /* opens the copy */
} hats_sealed_copy;

HATS_MUST_USE bool hats_sealed_copy_make(hats_bytes contents, hats_sealed_copy *copy,
                                         hats_error *error);

#endif
