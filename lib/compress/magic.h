/* How a file is compressed, going by its first bytes. This header needs no library. */
#ifndef HATS_COMPRESS_MAGIC_H
#define HATS_COMPRESS_MAGIC_H

#include "base/bytes.h"

typedef enum {
    HATS_COMPRESSION_NONE,
    HATS_COMPRESSION_GZIP,
    HATS_COMPRESSION_ZSTD,
    HATS_COMPRESSION_XZ,
    HATS_COMPRESSION_BZIP2,
    HATS_COMPRESSION_LZ4,
    HATS_COMPRESSION_ZIP,
} hats_compression;

enum {
    HATS_PACKED_MAGIC_SIZE = 4,       /* enough to tell gzip and Zstandard */
    HATS_COMPRESSION_MAGIC_SIZE = 10, /* enough to tell all */
};

typedef struct {
    const char *name;
    const char *tool; /* that prints the contents */
    const char *magic;
    const char *at_four; /* more of it, where the first bytes could also start a line of text */
} hats_compression_format;

static inline hats_compression_format hats_compression_format_of(hats_compression compression) {
    static const hats_compression_format formats[] = {
        [HATS_COMPRESSION_NONE] = {"nothing", "cat", "", ""},
        [HATS_COMPRESSION_GZIP] = {"gzip", "zcat", "\x1f\x8b\x08", ""},
        [HATS_COMPRESSION_ZSTD] = {"zstd", "zstdcat", "\x28\xb5\x2f\xfd", ""},
        [HATS_COMPRESSION_XZ] = {"xz", "xzcat", "\xfd\x37zXZ", ""},
        [HATS_COMPRESSION_BZIP2] = {"bzip2", "bzcat", "BZh", "1AY&SY"},
        [HATS_COMPRESSION_LZ4] = {"lz4", "lz4cat", "\x04\x22\x4d\x18", ""},
        [HATS_COMPRESSION_ZIP] = {"zip", "unzip -p", "PK\x03\x04", ""},
    };
    return formats[compression];
}

/* A Zstandard file may start with a frame that holds no data, as pzstd's do (RFC 8878, 3.1.2). */
static inline bool hats_starts_with_skippable_frame(hats_bytes start) {
    return start.size >= 4 && hats_load_le(start.data, 4) >> 4 == 0x184d2a5;
}

static inline hats_compression hats_compression_of(hats_bytes start) {
    hats_bytes from_four = start;
    hats_bytes first_four;
    if (!hats_take(&from_four, 4, &first_four)) {
        from_four.size = 0;
    }
    for (hats_compression each = HATS_COMPRESSION_GZIP; each <= HATS_COMPRESSION_ZIP; each++) {
        const hats_compression_format format = hats_compression_format_of(each);
        if (hats_bytes_start_with(start, format.magic) &&
            hats_bytes_start_with(from_four, format.at_four)) {
            return each;
        }
    }
    return hats_starts_with_skippable_frame(start) ? HATS_COMPRESSION_ZSTD : HATS_COMPRESSION_NONE;
}

/* Whether it is one of the two that this library unpacks. */
static inline bool hats_is_packed(const uint8_t start[HATS_PACKED_MAGIC_SIZE]) {
    const hats_compression found = hats_compression_of((hats_bytes){start, HATS_PACKED_MAGIC_SIZE});
    return found == HATS_COMPRESSION_GZIP || found == HATS_COMPRESSION_ZSTD;
}

#endif
