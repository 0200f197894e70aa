#include "compress/whole_file.h"

#include "base/file.h"
#include "compress/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    BLOCK_SIZE = 128 * 1024,
    TAR_MAGIC_OFFSET = 257
};

typedef struct {
    hats_file_position position;
    hats_unpacker *gzip; /* or else: */
    ZSTD_DStream *zstd;
    ZSTD_inBuffer waiting;
    bool is_within_frame;
    uint8_t packed[BLOCK_SIZE];
    uint8_t block[BLOCK_SIZE];
} unpacking;

static bool fail_zstd(const unpacking *u, size_t code, hats_error *error) {
    switch (ZSTD_getErrorCode(code)) {
    case ZSTD_error_memory_allocation:
        return hats_out_of_memory(error);
    case ZSTD_error_frameParameter_windowTooLarge:
        return hats_fail(error,
                         "%s: this was packed with a window over the limit of 128 MiB; unpack it "
                         "first, with `zstd -d --long=31`",
                         u->position.name);
    default:
        return hats_fail(error,
                         "%s: the Zstandard data is damaged, or followed by something else (%s); "
                         "use an undamaged copy",
                         u->position.name, ZSTD_getErrorName(code));
    }
}

static bool read_zstd(unpacking *u, size_t *got, hats_error *error) {
    ZSTD_outBuffer out = {u->block, sizeof u->block, 0};
    while (out.pos < out.size) {
        if (u->waiting.pos == u->waiting.size) {
            u->waiting = (ZSTD_inBuffer){u->packed, 0, 0};
            if (!hats_source_of_file(&u->position)
                     .read(&u->position, u->packed, sizeof u->packed, &u->waiting.size, error)) {
                return false;
            }
        }
        if (u->waiting.size == 0 && !u->is_within_frame) {
            break;
        }
        const size_t before = out.pos;
        const size_t hint = ZSTD_decompressStream(u->zstd, &out, &u->waiting);
        if (ZSTD_isError(hint)) {
            return fail_zstd(u, hint, error);
        }
        u->is_within_frame = hint != 0;
        if (u->is_within_frame && u->waiting.size == 0 && out.pos == before) {
            return hats_fail(error,
                             "%s: the Zstandard data is cut short; wait until it is written, or "
                             "use a whole copy",
                             u->position.name);
        }
    }
    *got = out.pos;
    return true;
}

static bool start(unpacking *u, hats_error *error) {
    uint8_t first[HATS_PACKED_MAGIC_SIZE];
    size_t got = 0;
    if (!hats_fd_read_at(u->position.fd, u->position.name, 0, first, sizeof first, &got, error)) {
        return false;
    }
    if (hats_compression_of((hats_bytes){first, got}) == HATS_COMPRESSION_GZIP) {
        u->gzip = hats_unpacker_open(hats_source_of_file(&u->position), u->position.name, error);
        return u->gzip != NULL;
    }
    u->zstd = ZSTD_createDStream();
    return u->zstd != NULL || hats_out_of_memory(error);
}

/* The NUL that ends either spelling of the mark cannot be part of JSON. */
static bool is_tar(const uint8_t *block, size_t size) {
    const uint8_t *mark = block + TAR_MAGIC_OFFSET;
    return size >= TAR_MAGIC_OFFSET + 8 &&
           (memcmp(mark, "ustar", 6) == 0 || memcmp(mark, "ustar  ", 8) == 0);
}

static bool copy(unpacking *u, uint64_t limit, int *to, hats_error *error) {
    const char *name = u->position.name;
    uint64_t total = 0;
    for (size_t got = BLOCK_SIZE; got == BLOCK_SIZE; total += got) {
        if (!(u->gzip != NULL ? hats_unpacker_read(u->gzip, u->block, BLOCK_SIZE, &got, error)
                              : read_zstd(u, &got, error))) {
            return false;
        }
        if (total == 0 && is_tar(u->block, got)) {
            return u->zstd != NULL ||
                   hats_fail(error, "%s: this is a tar archive; unpack it, and name the directory",
                             name);
        }
        if (total == 0 && got >= HATS_PACKED_MAGIC_SIZE && hats_is_packed(u->block)) {
            return hats_fail(error, "%s: this is packed twice; unpack it once first", name);
        }
        if (got > limit - total) {
            return hats_fail(error,
                             "%s: it unpacks to more than the limit of %" PRIu64
                             " bytes; if that is as it should be, raise --max-unpacked",
                             name, limit);
        }
        if (total == 0 && !hats_scratch_open(to, error)) {
            return false;
        }
        if (!hats_fd_write(*to, "its unpacked copy", u->block, got, error)) {
            return hats_fail(error, "%s: %s; set TMPDIR to a directory with room", name,
                             error->message);
        }
    }
    return lseek(*to, 0, SEEK_SET) == 0 || hats_fault(error, "a scratch file cannot be rewound");
}

bool hats_unpack(int fd, const char *name, uint64_t limit, int *unpacked, hats_error *error) {
    unpacking *u = calloc(1, sizeof *u);
    *unpacked = -1;
    if (u == NULL) {
        return hats_out_of_memory(error);
    }
    u->position = (hats_file_position){fd, name, 0};
    const bool ok = start(u, error) && copy(u, limit, unpacked, error);
    if (!ok && *unpacked >= 0) {
        close(*unpacked);
        *unpacked = -1;
    }
    hats_unpacker_close(u->gzip);
    ZSTD_freeDStream(u->zstd);
    free(u);
    return ok;
}
