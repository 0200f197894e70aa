#ifndef HATS_JSON_DUMP_H
#define HATS_JSON_DUMP_H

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

/* Takes over `value`. Returns it as one line of ASCII for the caller to free, or NULL. */
static inline char *hats_json_into_line(json_t *value) {
    hats_buffer text = {0};
    hats_json_append(&text, value, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (text.failed) {
        hats_buffer_free(&text);
    }
    json_decref(value);
    return (char *)text.data;
}

#endif
