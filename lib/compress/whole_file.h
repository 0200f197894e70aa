/* Evidence that is kept packed with gzip or Zstandard. */
#ifndef HATS_COMPRESS_WHOLE_FILE_H
#define HATS_COMPRESS_WHOLE_FILE_H

#include "base/error.h"
#include "compress/magic.h"

/* Unpacks the seekable file `fd` to at most `limit` bytes. `*unpacked` is an unlinked file at its
 * start, or -1 for a tar archive in Zstandard, which is a kind of evidence with its own reader. */
HATS_MUST_USE bool hats_unpack(int fd, const char *name, uint64_t limit, int *unpacked,
                               hats_error *error);

#endif
