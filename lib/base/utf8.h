/* UTF-8, one code point at a time. */
#ifndef HATS_BASE_UTF8_H
#define HATS_BASE_UTF8_H

#include "base/bytes.h"

/* The length of the sequence that starts `text`, or 0 if it is cut short, overlong, a surrogate or
 * past U+10FFFF. */
size_t hats_utf8_decode(hats_bytes text, uint32_t *code_point);

/* Writes 1 to 4 bytes and returns how many. */
size_t hats_utf8_encode(uint32_t code_point, uint8_t out[4]);

bool hats_utf8_is_valid(hats_bytes text);

#endif
