#include "contents.h"

#include "fingerprint.h"
#include "names.h"
#include "safe_open.h"

#include <errno.h>
#include <unistd.h>

enum {
    STRIDE = 512 * 1024
};

static size_t read_fully(int fd, uint8_t *out, size_t size, uint64_t offset, int *problem) {
    size_t got = 0;
    while (got < size) {
        const ssize_t count = pread(fd, out + got, size - got, (off_t)(offset + got));
        if (count < 0) {
            *problem = errno;
        }
        if (count <= 0) {
            break;
        }
        got += (size_t)count;
    }
    return got;
}

bool hats_contents_are_packed(const char *path, int fd, int *problem) {
    if (path[hats_name_unpacked_size(path)] == '\0') {
        return false;
    }
    uint8_t start[HATS_COMPRESSION_MAGIC_SIZE];
    const size_t size = read_fully(fd, start, sizeof start, 0, problem);
    const hats_compression compression = hats_compression_of((hats_bytes){start, size});
    if (compression > HATS_COMPRESSION_ZSTD) {
        *problem = HATS_PROBLEM_COMPRESSION;
    }
    return compression != HATS_COMPRESSION_NONE || size < sizeof start;
}

static bool read_packed_bytes(void *context, uint8_t *out, size_t size, size_t *got,
                              hats_error *error) {
    hats_contents *contents = context;
    *got = read_fully(contents->fd, out, size, contents->packed_offset, &contents->problem);
    contents->packed_offset += *got;
    return contents->problem == 0 || hats_fail(error, "%s", strerror(contents->problem));
}

static void start_again(hats_contents *contents) {
    hats_unpacker_close(contents->unpacker);
    hats_buffer_truncate(&contents->held, 0);
    contents->held_from = 0;
    contents->packed_offset = 0;
    hats_error error;
    contents->unpacker = hats_unpacker_open((hats_source){read_packed_bytes, contents}, "", &error);
    if (contents->unpacker == NULL && contents->problem == 0) {
        contents->problem = error.is_fault ? ENOMEM : HATS_PROBLEM_COMPRESSION;
    }
    contents->is_cut = contents->unpacker == NULL ||
                       hats_unpacker_compression(contents->unpacker) == HATS_COMPRESSION_NONE;
    contents->has_ended = contents->is_cut;
}

static void unpack(hats_contents *contents, size_t size) {
    const size_t before = contents->held.size;
    uint8_t *room = hats_buffer_extend(&contents->held, size);
    size_t got = 0;
    hats_error error = {.is_fault = room == NULL};
    contents->is_cut =
        room == NULL || !hats_unpacker_read(contents->unpacker, room, (uint32_t)size, &got, &error);
    contents->has_ended = contents->is_cut || got < size;
    if (contents->is_cut && error.is_fault) {
        contents->problem = ENOMEM;
    }
    hats_buffer_truncate(&contents->held, before + got);
}

/* Keeps a tail's worth in any case, which is there to read when the end has been found. */
static void drop_before(hats_contents *contents, uint64_t offset) {
    const size_t most = contents->held.size - hats_print_tail_size(contents->held.size);
    const uint64_t wanted = offset - contents->held_from;
    const size_t size = wanted < most ? (size_t)wanted : most;
    if (size > 0) {
        memmove(contents->held.data, contents->held.data + size, contents->held.size - size);
        hats_buffer_truncate(&contents->held, contents->held.size - size);
        contents->held_from += size;
    }
}

bool hats_contents_approach(hats_contents *contents, uint64_t offset) {
    if (!contents->is_packed) {
        return true;
    }
    if (contents->unpacker == NULL || offset < contents->held_from) {
        start_again(contents);
    }
    drop_before(contents, offset);
    if (contents->has_ended || offset <= hats_contents_reach(contents)) {
        return true;
    }
    unpack(contents, STRIDE);
    return false;
}

static hats_bytes read_plain(hats_contents *contents, uint64_t offset, size_t size) {
    hats_buffer_truncate(&contents->held, 0);
    uint8_t *room = hats_buffer_extend(&contents->held, size);
    if (room == NULL) {
        contents->problem = ENOMEM;
        return (hats_bytes){NULL, 0};
    }
    return (hats_bytes){room, read_fully(contents->fd, room, size, offset, &contents->problem)};
}

hats_bytes hats_contents_read(hats_contents *contents, uint64_t offset, size_t size) {
    if (size == 0) {
        return (hats_bytes){NULL, 0};
    }
    if (!contents->is_packed) {
        return read_plain(contents, offset, size);
    }
    while (!hats_contents_approach(contents, offset)) {
    }
    if (!contents->has_ended && hats_contents_reach(contents) < offset + size) {
        unpack(contents, (size_t)(offset + size - hats_contents_reach(contents)));
    }
    if (hats_contents_reach(contents) <= offset) {
        return (hats_bytes){NULL, 0};
    }
    const uint64_t there = hats_contents_reach(contents) - offset;
    return (hats_bytes){contents->held.data + (offset - contents->held_from),
                        there < size ? (size_t)there : size};
}

void hats_contents_free(hats_contents *contents) {
    hats_unpacker_close(contents->unpacker);
    hats_buffer_free(&contents->held);
}
