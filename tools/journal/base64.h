/* Base64 with padding (RFC 4648, section 4), in its one canonical spelling. */
#ifndef HATS_JOURNAL_BASE64_H
#define HATS_JOURNAL_BASE64_H

#include "base/buffer.h"

void hats_base64_append(hats_buffer *out, hats_bytes data);

/* How many bytes `text` stands for, if it is base64. */
size_t hats_base64_size(hats_bytes text);

/* True if `text` is what hats_base64_append gives for `size` bytes. */
HATS_MUST_USE bool hats_base64_decode(hats_bytes text, uint8_t *out, size_t size);

#endif
