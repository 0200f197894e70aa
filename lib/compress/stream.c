#include "compress/stream.h"

#include "compress/zstd_library.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    INPUT_SIZE = 64 * 1024,
    GZIP_ONLY = 16, /* added to zlib's window bits */
};

struct hats_unpacker {
    hats_source source;
    const char *name;
    hats_compression compression;
    uint64_t consumed;
    bool source_ended;
    hats_bytes waiting;   /* of `input` */
    bool is_within_frame; /* or within a member, as gzip calls it */
    bool has_zlib;
    z_stream zlib;
    hats_zstd_library libzstd;
    ZSTD_DStream *zstd;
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
    unpacker->waiting.data = unpacker->input;
    return read_source(unpacker, unpacker->input, INPUT_SIZE, &unpacker->waiting.size, error);
}

static void use_input(hats_unpacker *unpacker, size_t size) {
    unpacker->waiting.data += size;
    unpacker->waiting.size -= size;
}

static bool start(hats_unpacker *unpacker, hats_error *error) {
    if (!read_input(unpacker, error)) {
        return false;
    }
    unpacker->compression = hats_compression_of(unpacker->waiting);
    const hats_compression_format format = hats_compression_format_of(unpacker->compression);
    switch (unpacker->compression) {
    case HATS_COMPRESSION_NONE:
        return true;
    case HATS_COMPRESSION_GZIP:
        unpacker->has_zlib = inflateInit2(&unpacker->zlib, MAX_WBITS + GZIP_ONLY) == Z_OK;
        return unpacker->has_zlib || hats_out_of_memory(error);
    case HATS_COMPRESSION_ZSTD:
        if (!hats_zstd_load(&unpacker->libzstd, unpacker->name, error)) {
            return false;
        }
        unpacker->zstd = unpacker->libzstd.create();
        return unpacker->zstd != NULL || hats_out_of_memory(error);
    default:
        /* Split at LF, such a log would seal without complaint, and then match no other copy. */
        return hats_fail(error,
                         "%s: it is compressed with %s, and only gzip and zstd are read; unpack it "
                         "first, as with `%s`",
                         unpacker->name, format.name, format.tool);
    }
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
    if (unpacker != NULL && unpacker->has_zlib) {
        (void)inflateEnd(&unpacker->zlib);
    }
    if (unpacker != NULL && unpacker->zstd != NULL) {
        (void)unpacker->libzstd.release(unpacker->zstd);
    }
    free(unpacker);
}

hats_compression hats_unpacker_compression(const hats_unpacker *unpacker) {
    return unpacker->compression;
}

hats_bytes hats_unpacker_stored_start(const hats_unpacker *unpacker) {
    return unpacker->waiting;
}

void hats_unpacker_leave_packed(hats_unpacker *unpacker) {
    unpacker->compression = HATS_COMPRESSION_NONE;
}

static bool read_plain(hats_unpacker *unpacker, uint8_t *out, uint32_t size, size_t *got,
                       hats_error *error) {
    const size_t held = unpacker->waiting.size < size ? unpacker->waiting.size : size;
    memcpy(out, unpacker->waiting.data, held);
    use_input(unpacker, held);
    if (held < size && !read_source(unpacker, out + held, size - held, got, error)) {
        return false;
    }
    *got += held;
    return true;
}

static const char *data_name(const hats_unpacker *unpacker) {
    return unpacker->compression == HATS_COMPRESSION_GZIP ? "gzip" : "Zstandard";
}

/* Frames follow one another, as `cat a.gz b.gz` leaves them. Anything else after a frame is an
 * error, because `zcat -f` would show it as part of the contents. */
static bool fail_damaged(const hats_unpacker *unpacker, const char *cause, hats_error *error) {
    return hats_fail(error,
                     "%s: the %s data is damaged, or followed by something else (%s); use an "
                     "undamaged copy",
                     unpacker->name, data_name(unpacker), cause != NULL ? cause : "no cause");
}

/* Each of these two unpacks some of what is waiting to the room that `out` has left. */
static bool step_gzip(hats_unpacker *unpacker, ZSTD_outBuffer *out, hats_error *error) {
    z_stream *zlib = &unpacker->zlib;
    zlib->next_in = unpacker->waiting.data;
    zlib->avail_in = (uInt)unpacker->waiting.size;
    zlib->next_out = (uint8_t *)out->dst + out->pos;
    zlib->avail_out = (uInt)(out->size - out->pos);
    const int status = inflate(zlib, Z_NO_FLUSH);
    use_input(unpacker, unpacker->waiting.size - zlib->avail_in);
    out->pos = out->size - zlib->avail_out;
    unpacker->is_within_frame = status != Z_STREAM_END;
    switch (status) {
    case Z_OK:
    case Z_BUF_ERROR: /* it wants more input */
        return true;
    case Z_STREAM_END:
        return inflateReset(zlib) == Z_OK || hats_fault(error, "zlib cannot restart");
    case Z_MEM_ERROR:
        return hats_out_of_memory(error);
    default:
        return fail_damaged(unpacker, zlib->msg, error);
    }
}

static bool step_zstd(hats_unpacker *unpacker, ZSTD_outBuffer *out, hats_error *error) {
    ZSTD_inBuffer in = {unpacker->waiting.data, unpacker->waiting.size, 0};
    const size_t hint = unpacker->libzstd.decompress(unpacker->zstd, out, &in);
    use_input(unpacker, in.pos);
    unpacker->is_within_frame = hint != 0;
    switch (unpacker->libzstd.error_code(hint)) {
    case ZSTD_error_no_error:
        return true;
    case ZSTD_error_memory_allocation:
        return hats_out_of_memory(error);
    case ZSTD_error_frameParameter_windowTooLarge:
        return hats_fail(error,
                         "%s: this was packed with a window over the limit of 128 MiB; unpack it "
                         "first, with `zstd -d --long=31`",
                         unpacker->name);
    default:
        return fail_damaged(unpacker, unpacker->libzstd.error_name(hint), error);
    }
}

static bool read_packed(hats_unpacker *unpacker, ZSTD_outBuffer *out, hats_error *error) {
    const bool is_gzip = unpacker->compression == HATS_COMPRESSION_GZIP;
    while (out->pos < out->size) {
        if (unpacker->waiting.size == 0 && !read_input(unpacker, error)) {
            return false;
        }
        const bool has_input = unpacker->waiting.size > 0;
        if (!has_input && !unpacker->is_within_frame) {
            break;
        }
        const size_t before = out->pos;
        if (!(is_gzip ? step_gzip : step_zstd)(unpacker, out, error)) {
            return false;
        }
        if (!has_input && unpacker->is_within_frame && out->pos == before) {
            return hats_fail(error,
                             "%s: the %s data is cut short; wait until it is written, or use a "
                             "whole copy",
                             unpacker->name, data_name(unpacker));
        }
    }
    return true;
}

bool hats_unpacker_read(hats_unpacker *unpacker, uint8_t *out, uint32_t size, size_t *got,
                        hats_error *error) {
    *got = 0;
    if (unpacker->compression == HATS_COMPRESSION_NONE) {
        return read_plain(unpacker, out, size, got, error);
    }
    ZSTD_outBuffer room = {out, size, 0};
    const bool ok = read_packed(unpacker, &room, error);
    *got = room.pos;
    return ok;
}

uint64_t hats_unpacker_consumed(const hats_unpacker *unpacker) {
    return unpacker->consumed;
}
