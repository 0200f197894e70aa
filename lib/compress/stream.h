/* The bytes of a file, through gzip or Zstandard if that is what it holds. */
#ifndef HATS_COMPRESS_STREAM_H
#define HATS_COMPRESS_STREAM_H

#include "base/source.h"
#include "compress/magic.h"

typedef struct hats_unpacker hats_unpacker;

/* Refuses other kinds of compression by name. `name` must outlive it. NULL on failure. */
HATS_MUST_USE hats_unpacker *hats_unpacker_open(hats_source source, const char *name,
                                                hats_error *error);
void hats_unpacker_close(hats_unpacker *unpacker);

hats_compression hats_unpacker_compression(const hats_unpacker *unpacker);

/* Only before the first read: up to 64 KiB from the start of the file, as it is stored, and a way
 * to have all of it so. */
hats_bytes hats_unpacker_stored_start(const hats_unpacker *unpacker);
void hats_unpacker_leave_packed(hats_unpacker *unpacker);

/* `*got` is less than `size` only at the end. */
HATS_MUST_USE bool hats_unpacker_read(hats_unpacker *unpacker, uint8_t *out, uint32_t size,
                                      size_t *got, hats_error *error);

/* Bytes taken from the source so far. */
uint64_t hats_unpacker_consumed(const hats_unpacker *unpacker);

/* The most that a bundle is by default believed to unpack to. Hex packs to about half, so one that
 * grows much more than that is no ordinary one. */
static inline uint64_t hats_unpacked_limit(uint64_t packed_size) {
    return 32 * 1024 * 1024 + 20 * packed_size;
}

#endif
