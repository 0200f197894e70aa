#ifndef HATS_REPORT_DUMP_H
#define HATS_REPORT_DUMP_H

#include "base/buffer.h"

#include <jansson.h>

static inline int hats_json_append_piece(const char *text, size_t size, void *buffer) {
    hats_buffer_append(buffer, text, size);
    return 0;
}

/* Appends `value` as json_dumps would write it with `flags`. NULL makes the buffer fail. */
static inline void hats_json_append(hats_buffer *out, const json_t *value, size_t flags) {
    const bool is_dumped = json_dump_callback(value, hats_json_append_piece, out, flags) == 0;
    out->failed |= !is_dumped;
}

#endif
