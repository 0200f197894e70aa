/* A queue of bytes that can be read anywhere. Past a few megabytes its older part moves to an
 * unlinked file in TMPDIR, so that looking far ahead takes no more memory. */
#ifndef HATS_LOG_SPOOL_H
#define HATS_LOG_SPOOL_H

#include "base/error.h"

/* Starts as {0}. Offsets count from the first byte that was ever added. */
typedef struct {
    uint64_t size;
    uint64_t released;
    uint64_t file_start;   /* the offset that lies at the start of the file */
    uint64_t memory_start; /* and where the file ends */
    uint8_t *memory;
    struct hats_spool_file *file;
} hats_spool;

HATS_MUST_USE bool hats_spool_add(hats_spool *spool, const void *data, size_t size,
                                  hats_error *error);

/* The bytes must have been added, and not released. */
HATS_MUST_USE bool hats_spool_read(hats_spool *spool, uint64_t offset, void *out, size_t size,
                                   hats_error *error);

/* Says that nothing before `offset` will be read again. */
static inline void hats_spool_release(hats_spool *spool, uint64_t offset) {
    spool->released = offset;
}

void hats_spool_free(hats_spool *spool);

#endif
