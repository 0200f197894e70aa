/* The bytes of a log file, through gzip if that is what it holds. */
#ifndef HATS_COMPRESS_STREAM_H
#define HATS_COMPRESS_STREAM_H

#include "base/source.h"

typedef struct hats_unpacker hats_unpacker;

/* Refuses other kinds of compression by name. `name` must outlive it. NULL on failure. */
HATS_MUST_USE hats_unpacker *hats_unpacker_open(hats_source source, const char *name,
                                                hats_error *error);
void hats_unpacker_close(hats_unpacker *unpacker);

/* `*got` is less than `size` only at the end. */
HATS_MUST_USE bool hats_unpacker_read(hats_unpacker *unpacker, uint8_t *out, uint32_t size,
                                      size_t *got, hats_error *error);

/* Bytes taken from the source so far. */
uint64_t hats_unpacker_consumed(const hats_unpacker *unpacker);

#endif
