/* Base64 with one spelling for each value. OpenSSL's decoder also takes white space and stray bits,
 * which the reference verifier refuses. */
#ifndef HATS_H33_BASE64_H
#define HATS_H33_BASE64_H

#include "base/bytes.h"

/* Takes the standard alphabet, padded. `out` needs room for text.size / 4 * 3 bytes. */
HATS_MUST_USE bool hats_h33_base64_decode(hats_bytes text, uint8_t *out, size_t *size);

#endif
