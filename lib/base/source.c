#include "base/source.h"

#include "base/file.h"

static bool read_file(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    hats_file_position *position = context;
    const bool ok =
        hats_fd_read_at(position->fd, position->name, position->offset, out, size, got, error);
    position->offset += *got;
    return ok;
}

static bool read_bytes(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    (void)error;
    hats_bytes *rest = context;
    hats_bytes taken;
    *got = size < rest->size ? size : rest->size;
    if (*got > 0 && hats_take(rest, *got, &taken)) {
        memcpy(out, taken.data, taken.size);
    }
    return true;
}

hats_source hats_source_of_file(hats_file_position *position) {
    return (hats_source){read_file, position};
}

hats_source hats_source_of_bytes(hats_bytes *rest) {
    return (hats_source){read_bytes, rest};
}
