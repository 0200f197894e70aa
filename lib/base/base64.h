/* Base64 in the standard alphabet, with padding (RFC 4648, section 4). OpenSSL's decoder also takes
 * white space, stray bits and padding in the middle, which our formats refuse. */
#ifndef HATS_BASE_BASE64_H
#define HATS_BASE_BASE64_H

#include "base/buffer.h"

void hats_base64_append(hats_buffer *out, hats_bytes data);

/* How many bytes `text` stands for, if it is base64. */
size_t hats_base64_size(hats_bytes text);

/* True if `text` is what hats_base64_append gives for `size` bytes, so that a value has one
 * spelling. On false `out` holds rubbish. */
HATS_MUST_USE bool hats_base64_decode(hats_bytes text, uint8_t *out, size_t size);

/* Takes text of any length, and ignores the unused bits of its last digit, as Go's decoder does.
 * On false some bytes may have been appended. */
HATS_MUST_USE bool hats_base64_append_decoded(hats_buffer *out, hats_bytes text);

#endif
