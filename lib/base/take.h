/* Reading text from the cursor of bytes.h. */
#ifndef HATS_BASE_TAKE_H
#define HATS_BASE_TAKE_H

#include "base/bytes.h"

/* Takes what stands before the next `mark`, and consumes the mark. Without one, nothing changes. */
HATS_MUST_USE static inline bool hats_take_until(hats_bytes *cursor, char mark, hats_bytes *out) {
    const uint8_t *end = cursor->size > 0 ? memchr(cursor->data, mark, cursor->size) : NULL;
    hats_bytes unused;
    return end != NULL && hats_take(cursor, (size_t)(end - cursor->data), out) &&
           hats_take(cursor, 1, &unused);
}

/* Consumes `prefix` if the cursor starts with it. */
HATS_MUST_USE static inline bool hats_take_prefix(hats_bytes *cursor, const char *prefix) {
    hats_bytes unused;
    return hats_bytes_start_with(*cursor, prefix) && hats_take(cursor, strlen(prefix), &unused);
}

#endif
