#include "bundle/unpacked.h"

#include <inttypes.h>

enum {
    COPIED_AT_ONCE = 32 * 1024
};

/* No further than is asked for, so that the wrong file is refused before it fills the disk. */
static bool copy_up_to(hats_unpacked_bundle *copy, uint64_t end, hats_error *error) {
    uint8_t piece[COPIED_AT_ONCE];
    while (!copy->has_ended && copy->bytes.size < end) {
        size_t got = 0;
        if (!hats_unpacker_read(copy->unpacker, piece, sizeof piece, &got, error) ||
            !hats_spool_add(&copy->bytes, piece, got, error)) {
            return false;
        }
        copy->has_ended = got < sizeof piece;
        const uint64_t limit = hats_unpacked_limit(hats_unpacker_consumed(copy->unpacker));
        if (copy->bytes.size > limit) {
            return hats_fail(error,
                             "%s: it unpacks to more than the limit of %" PRIu64
                             " bytes; if that is as it should be, unpack it first",
                             copy->name, limit);
        }
    }
    return true;
}

static bool peek(void *context, uint64_t offset, uint8_t *out, size_t size, size_t *got,
                 hats_error *error) {
    hats_unpacked_bundle *copy = context;
    *got = 0;
    if (!copy_up_to(copy, offset + size, error)) {
        return false;
    }
    const uint64_t left = offset < copy->bytes.size ? copy->bytes.size - offset : 0;
    *got = left < size ? (size_t)left : size;
    return *got == 0 || hats_spool_read(&copy->bytes, offset, out, *got, error);
}

static bool read_on(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    hats_unpacked_bundle *copy = context;
    const bool ok = peek(copy, copy->offset, out, size, got, error);
    copy->offset += *got;
    return ok;
}

bool hats_unpacked_bundle_open(hats_unpacked_bundle *copy, hats_source source, const char *name,
                               hats_error *error) {
    *copy =
        (hats_unpacked_bundle){.name = name, .unpacker = hats_unpacker_open(source, name, error)};
    return copy->unpacker != NULL;
}

void hats_unpacked_bundle_close(hats_unpacked_bundle *copy) {
    hats_unpacker_close(copy->unpacker);
    hats_spool_free(&copy->bytes);
}

hats_bundle_input hats_unpacked_bundle_input(hats_unpacked_bundle *copy, hats_cpu cpu) {
    copy->offset = 0;
    return (hats_bundle_input){peek, copy, {read_on, copy}, cpu};
}
