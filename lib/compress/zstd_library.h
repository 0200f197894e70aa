/* libzstd, loaded when the first file needs it. Every verify loads the code that reads logs, and
 * few of them meet a Zstandard file. A build with static stages links it instead. */
#ifndef HATS_COMPRESS_ZSTD_LIBRARY_H
#define HATS_COMPRESS_ZSTD_LIBRARY_H

#include "base/error.h"

#include <zstd.h>
#include <zstd_errors.h>

typedef struct {
    __typeof__(ZSTD_createDStream) *create;
    __typeof__(ZSTD_freeDStream) *release;
    __typeof__(ZSTD_decompressStream) *decompress;
    __typeof__(ZSTD_getErrorCode) *error_code;
    __typeof__(ZSTD_getErrorName) *error_name;
} hats_zstd_library;

/* It stays loaded. `name` is the file that needs it, for the message. */
HATS_MUST_USE bool hats_zstd_load(hats_zstd_library *library, const char *name, hats_error *error);

#endif
