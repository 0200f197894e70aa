#include "compress/whole_file.h"

#include "base/file.h"
#include "compress/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 128 * 1024,
    TAR_MAGIC_OFFSET = 257
};

typedef struct {
    hats_file_position position;
    hats_unpacker *unpacker;
    uint8_t block[BLOCK_SIZE];
} unpacking;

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
        if (!hats_unpacker_read(u->unpacker, u->block, BLOCK_SIZE, &got, error)) {
            return false;
        }
        if (total == 0 && is_tar(u->block, got)) {
            return hats_unpacker_compression(u->unpacker) == HATS_COMPRESSION_ZSTD ||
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
    u->unpacker = hats_unpacker_open(hats_source_of_file(&u->position), name, error);
    const bool ok = u->unpacker != NULL && copy(u, limit, unpacked, error);
    if (!ok && *unpacked >= 0) {
        close(*unpacked);
        *unpacked = -1;
    }
    hats_unpacker_close(u->unpacker);
    free(u);
    return ok;
}
