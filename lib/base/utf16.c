#include "base/utf16.h"

#include "base/utf8.h"

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    FIRST_OF_PAIRS = 0x10000,
};

const char *hats_byte_order_mark_text(hats_byte_order_mark mark) {
    static const char *const texts[] = {[HATS_MARK_NONE] = "",
                                        [HATS_MARK_UTF8] = "\xef\xbb\xbf",
                                        [HATS_MARK_UTF16_LE] = "\xff\xfe",
                                        [HATS_MARK_UTF16_BE] = "\xfe\xff"};
    return texts[mark];
}

hats_byte_order_mark hats_take_byte_order_mark(hats_bytes *cursor) {
    for (hats_byte_order_mark mark = HATS_MARK_UTF8; mark <= HATS_MARK_UTF16_BE; mark++) {
        const char *text = hats_byte_order_mark_text(mark);
        hats_bytes taken;
        if (hats_bytes_start_with(*cursor, text) && hats_take(cursor, strlen(text), &taken)) {
            return mark;
        }
    }
    return HATS_MARK_NONE;
}

uint32_t hats_utf16_join(uint32_t high, uint32_t low) {
    if ((high & 0xfc00) != HIGH_SURROGATE || (low & 0xfc00) != LOW_SURROGATE) {
        return 0;
    }
    return FIRST_OF_PAIRS + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static bool take_unit(hats_bytes *cursor, hats_byte_order_mark order, uint32_t *unit) {
    hats_bytes two;
    if (!hats_take(cursor, 2, &two)) {
        return false;
    }
    *unit = (uint32_t)(order == HATS_MARK_UTF16_BE ? hats_load_be(two.data, 2)
                                                   : hats_load_le(two.data, 2));
    return true;
}

size_t hats_utf16_decode(hats_bytes text, hats_byte_order_mark order, uint32_t *code_point) {
    uint32_t first = 0;
    uint32_t second = 0;
    if (!take_unit(&text, order, &first)) {
        return 0;
    }
    if ((first & 0xf800) != HIGH_SURROGATE) {
        *code_point = first;
        return 2;
    }
    if (!take_unit(&text, order, &second)) {
        return 0;
    }
    *code_point = hats_utf16_join(first, second);
    return *code_point != 0 ? 4 : 0;
}

hats_bytes hats_utf16_append_as_utf8(hats_buffer *out, hats_bytes text,
                                     hats_byte_order_mark order) {
    uint32_t code_point = 0;
    hats_bytes taken;
    while (hats_take(&text, hats_utf16_decode(text, order, &code_point), &taken) &&
           taken.size > 0) {
        uint8_t bytes[4];
        hats_buffer_append(out, bytes, hats_utf8_encode(code_point, bytes));
    }
    return text;
}

static void append_unit(hats_buffer *out, hats_byte_order_mark order, uint32_t unit) {
    uint8_t two[2];
    (order == HATS_MARK_UTF16_BE ? hats_store_be : hats_store_le)(two, unit, 2);
    hats_buffer_append(out, two, 2);
}

void hats_utf8_append_as_utf16(hats_buffer *out, hats_bytes text, hats_byte_order_mark order) {
    uint32_t code_point = 0;
    hats_bytes taken;
    while (hats_take(&text, hats_utf8_decode(text, &code_point), &taken) && taken.size > 0) {
        if (code_point >= FIRST_OF_PAIRS) {
            append_unit(out, order, HIGH_SURROGATE + ((code_point - FIRST_OF_PAIRS) >> 10));
            code_point = LOW_SURROGATE + (code_point & 0x3ff);
        }
        append_unit(out, order, code_point);
    }
}
