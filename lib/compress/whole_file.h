/* Evidence that is kept packed with gzip or Zstandard. */
#ifndef HATS_COMPRESS_WHOLE_FILE_H
#define HATS_COMPRESS_WHOLE_FILE_H

#include "base/error.h"

enum {
    HATS_PACKED_MAGIC_SIZE = 4
};

/* By a file's first bytes. A Zstandard file may start with a skippable frame, as pzstd's do. */
static inline bool hats_is_packed(const uint8_t start[HATS_PACKED_MAGIC_SIZE]) {
    const uint64_t magic = hats_load_le(start, HATS_PACKED_MAGIC_SIZE);
    return (magic & 0xffffff) == 0x088b1f || magic == 0xfd2fb528 || magic >> 4 == 0x184d2a5;
}

/* Unpacks the seekable file `fd` to at most `limit` bytes. `*unpacked` is an unlinked file at its
 * start, or -1 for a tar archive in Zstandard, which is a kind of evidence with its own reader. */
typedef bool hats_unpack_function(int fd, const char *name, uint64_t limit, int *unpacked,
                                  hats_error *error);
HATS_MUST_USE hats_unpack_function hats_unpack;

#endif
