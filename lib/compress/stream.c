#include "compress/stream.h"

#include "compress/magic.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    INPUT_SIZE = 64 * 1024,
    GZIP_ONLY = 16, /* added to zlib's window bits */
};

struct hats_unpacker {
    hats_source source;
    const char *name;
    uint64_t consumed;
    bool source_ended;
    bool is_gzip;
    bool is_within_member;
    z_stream zlib; /* next_in and avail_in also serve a plain file */
    uint8_t input[INPUT_SIZE];
};

static bool read_source(hats_unpacker *unpacker, uint8_t *out, size_t size, size_t *got,
                        hats_error *error) {
    *got = 0;
    if (!unpacker->source_ended &&
        !unpacker->source.read(unpacker->source.context, out, size, got, error)) {
        return false;
    }
    unpacker->consumed += *got;
    unpacker->source_ended = *got < size;
    return true;
}

static bool read_input(hats_unpacker *unpacker, hats_error *error) {
    size_t got = 0;
    if (!read_source(unpacker, unpacker->input, INPUT_SIZE, &got, error)) {
        return false;
    }
    unpacker->zlib.next_in = unpacker->input;
    unpacker->zlib.avail_in = (uInt)got;
    return true;
}

static bool start(hats_unpacker *unpacker, hats_error *error) {
    if (!read_input(unpacker, error)) {
        return false;
    }
    const hats_bytes first = {unpacker->input, unpacker->zlib.avail_in};
    const hats_compression compression = hats_compression_of(first);
    /* Split at LF, such a file would seal without complaint, and then match no log. */
    if (compression > HATS_COMPRESSION_GZIP && !hats_starts_with_skippable_frame(first)) {
        const hats_compression_format format = hats_compression_format_of(compression);
        return hats_fail(error,
                         "%s: the log is compressed with %s, and only gzip is read; unpack it "
                         "first, as with `%s`",
                         unpacker->name, format.name, format.tool);
    }
    if (compression == HATS_COMPRESSION_GZIP) {
        if (inflateInit2(&unpacker->zlib, MAX_WBITS + GZIP_ONLY) != Z_OK) {
            return hats_out_of_memory(error);
        }
        unpacker->is_gzip = true;
    }
    return true;
}

hats_unpacker *hats_unpacker_open(hats_source source, const char *name, hats_error *error) {
    hats_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (unpacker == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    unpacker->source = source;
    unpacker->name = name;
    if (!start(unpacker, error)) {
        hats_unpacker_close(unpacker);
        return NULL;
    }
    return unpacker;
}

void hats_unpacker_close(hats_unpacker *unpacker) {
    if (unpacker != NULL && unpacker->is_gzip) {
        (void)inflateEnd(&unpacker->zlib);
    }
    free(unpacker);
}

static bool read_plain(hats_unpacker *unpacker, uint8_t *out, uint32_t size, size_t *got,
                       hats_error *error) {
    const uInt held = unpacker->zlib.avail_in < size ? unpacker->zlib.avail_in : size;
    memcpy(out, unpacker->zlib.next_in, held);
    unpacker->zlib.next_in += held;
    unpacker->zlib.avail_in -= held;
    if (held < size && !read_source(unpacker, out + held, size - held, got, error)) {
        return false;
    }
    *got += held;
    return true;
}

/* Members follow one another, as `cat a.gz b.gz` leaves them. Anything else after a member is an
 * error, because `zcat -f` would show it as part of the log. */
static bool inflate_some(hats_unpacker *unpacker, hats_error *error) {
    unpacker->is_within_member = true;
    const int status = inflate(&unpacker->zlib, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
        unpacker->is_within_member = false;
        return inflateReset(&unpacker->zlib) == Z_OK || hats_fault(error, "zlib cannot restart");
    }
    if (status == Z_MEM_ERROR) {
        return hats_out_of_memory(error);
    }
    return status == Z_OK ||
           hats_fail(error,
                     "%s: the gzip data is damaged, or followed by something else (%s); use an "
                     "undamaged copy",
                     unpacker->name, unpacker->zlib.msg != NULL ? unpacker->zlib.msg : "no cause");
}

static bool read_gzip(hats_unpacker *unpacker, uint8_t *out, uint32_t size, size_t *got,
                      hats_error *error) {
    z_stream *zlib = &unpacker->zlib;
    zlib->next_out = out;
    zlib->avail_out = size;
    while (zlib->avail_out > 0) {
        if (zlib->avail_in == 0 && !read_input(unpacker, error)) {
            return false;
        }
        if (zlib->avail_in == 0 && unpacker->is_within_member) {
            return hats_fail(error,
                             "%s: the gzip data is cut short; wait until it is written, or use a "
                             "whole copy",
                             unpacker->name);
        }
        if (zlib->avail_in == 0) {
            break;
        }
        if (!inflate_some(unpacker, error)) {
            return false;
        }
    }
    *got = size - zlib->avail_out;
    return true;
}

bool hats_unpacker_read(hats_unpacker *unpacker, uint8_t *out, uint32_t size, size_t *got,
                        hats_error *error) {
    *got = 0;
    return unpacker->is_gzip ? read_gzip(unpacker, out, size, got, error)
                             : read_plain(unpacker, out, size, got, error);
}

uint64_t hats_unpacker_consumed(const hats_unpacker *unpacker) {
    return unpacker->consumed;
}
