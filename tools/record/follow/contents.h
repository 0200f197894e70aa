/* Reads a plain or a compressed file at any place. */
#ifndef HATS_FOLLOW_CONTENTS_H
#define HATS_FOLLOW_CONTENTS_H

#include "base/buffer.h"
#include "compress/stream.h"

/* Starts as {.fd, .is_packed}, and may not move once it is used. The descriptor is the caller's. */
typedef struct {
    int fd;
    bool is_packed;
    int problem;    /* an errno: what a read gave may be short for that reason */
    bool has_ended; /* unpacking got as far as it can, which is to hats_contents_reach */
    bool is_cut;    /* and that is because the file is unfinished or damaged */

    hats_buffer held;
    uint64_t held_from;
    hats_unpacker *unpacker;
    uint64_t packed_offset;
} hats_contents;

/* Whether a file with this name and descriptor is to be unpacked. It sets `*problem` for a
 * compression that we cannot read. A name must say so too: a log may start with any bytes. */
bool hats_contents_are_packed(const char *path, int fd, int *problem);

/* Unpacks a little more of what lies before `offset`, so that the caller can do other work in
 * between. True once a read there will be quick. */
bool hats_contents_approach(hats_contents *contents, uint64_t offset);

/* Fewer than `size` bytes only at the end or for a problem. They last until the next call. */
hats_bytes hats_contents_read(hats_contents *contents, uint64_t offset, size_t size);

/* How many bytes have been unpacked. */
static inline uint64_t hats_contents_reach(const hats_contents *contents) {
    return contents->held_from + contents->held.size;
}

void hats_contents_free(hats_contents *contents);

#endif
