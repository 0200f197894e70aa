/* UTF-16, in which Windows programs save text, and the byte order marks that announce it. */
#ifndef HATS_BASE_UTF16_H
#define HATS_BASE_UTF16_H

#include "base/buffer.h"

typedef enum {
    HATS_MARK_NONE,
    HATS_MARK_UTF8,
    HATS_MARK_UTF16_LE,
    HATS_MARK_UTF16_BE,
} hats_byte_order_mark;

/* Consumes the mark at the front of `*cursor`, if there is one. */
hats_byte_order_mark hats_take_byte_order_mark(hats_bytes *cursor);

/* The bytes of the mark, as a string. */
const char *hats_byte_order_mark_text(hats_byte_order_mark mark);

static inline bool hats_mark_is_utf16(hats_byte_order_mark mark) {
    return mark == HATS_MARK_UTF16_LE || mark == HATS_MARK_UTF16_BE;
}

static inline bool hats_starts_as_utf16(hats_bytes text) {
    return hats_mark_is_utf16(hats_take_byte_order_mark(&text));
}

/* The character that two 16-bit units stand for, or 0 if they are not a surrogate pair. */
uint32_t hats_utf16_join(uint32_t high, uint32_t low);

/* In the rest, `order` is one of the two marks of UTF-16, and no text starts with the mark. */

/* The length of the character that starts `text`, or 0 if it is cut short or a lone surrogate. */
size_t hats_utf16_decode(hats_bytes text, hats_byte_order_mark order, uint32_t *code_point);

/* Converts up to the end or to what hats_utf16_decode refuses, and returns what is left. */
hats_bytes hats_utf16_append_as_utf8(hats_buffer *out, hats_bytes text, hats_byte_order_mark order);

/* The other way, up to the end or to what is not UTF-8. */
void hats_utf8_append_as_utf16(hats_buffer *out, hats_bytes text, hats_byte_order_mark order);

#endif
