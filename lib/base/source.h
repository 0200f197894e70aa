/* Where a parser gets its bytes: anything that can be read from start to end. */
#ifndef HATS_BASE_SOURCE_H
#define HATS_BASE_SOURCE_H

#include "base/error.h"

typedef struct {
    /* `*got` is less than `size` only at the end. */
    bool (*read)(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error);
    void *context;
} hats_source;

/* A seekable file, read with pread so that several sources can share its descriptor. */
typedef struct {
    int fd;
    const char *name;
    uint64_t offset;
} hats_file_position;

/* Each of these advances its argument, which must outlive the source. */
hats_source hats_source_of_file(hats_file_position *position);
hats_source hats_source_of_bytes(hats_bytes *rest);

#endif
