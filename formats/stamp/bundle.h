/* What an authority is asked to date for a bundle. Link hats_stamp_bundle. */
#ifndef HATS_STAMP_BUNDLE_H
#define HATS_STAMP_BUNDLE_H

#include "bundle/bundle.h"

/* The hats_seal_digest of a bundle's file, which may be compressed or a pipe. It fails if there is
 * no readable seal, but verifies nothing. Errors name the file. */
HATS_MUST_USE bool hats_bundle_file_seal_digest(const char *path, uint8_t digest[HATS_HASH_SIZE],
                                                hats_error *error);

#endif
