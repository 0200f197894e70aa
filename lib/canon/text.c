#include "canon/text.h"

#include "base/utf8.h"

#include <utf8proc.h>

#if UTF8PROC_VERSION_MAJOR == 2 && UTF8PROC_VERSION_MINOR < 8
#error "utf8proc 2.8 or later is needed: older versions do not know Unicode 15.0"
#endif

static const char too_long[] = "it is longer than 1,024 bytes";

/* Our own list, so that a newer utf8proc accepts exactly the same text. */
static bool is_assigned(uint32_t code_point) {
    static const uint32_t edges[] = {
#include "canon/unicode_15_edges.inc"
    };
    size_t passed = 0;
    for (size_t beyond = HATS_COUNT(edges); passed < beyond;) {
        const size_t middle = passed + (beyond - passed) / 2;
        if (edges[middle] <= code_point) {
            passed = middle + 1;
        } else {
            beyond = middle;
        }
    }
    return passed % 2 == 1;
}

static const char *check_characters(hats_bytes text, bool *is_ascii) {
    *is_ascii = true;
    for (hats_bytes taken; text.size > 0;) {
        uint32_t code_point = 0;
        const size_t size = hats_utf8_decode(text, &code_point);
        if (size == 0 || !hats_take(&text, size, &taken)) {
            return "it is not valid UTF-8";
        }
        if (code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f)) {
            return "it has a control character";
        }
        if (size > 1 && !is_assigned(code_point)) {
            return "it has a code point that Unicode 15.0 does not assign";
        }
        *is_ascii = *is_ascii && size == 1;
    }
    return NULL;
}

static bool append_composed(hats_bytes piece, char out[HATS_TEXT_MAX + 1], size_t *size) {
    /* No character decomposes into more than two code points for each of its bytes. */
    utf8proc_int32_t work[2 * HATS_TEXT_MAX_GIVEN + 1];
    const utf8proc_option_t nfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    utf8proc_ssize_t length = utf8proc_decompose(piece.data, (utf8proc_ssize_t)piece.size, work,
                                                 2 * HATS_TEXT_MAX_GIVEN, nfc);
    if (length < 0 || length > 2 * HATS_TEXT_MAX_GIVEN) {
        return false;
    }
    length = utf8proc_reencode(work, length, nfc);
    if (length < 0 || (size_t)length > HATS_TEXT_MAX - *size) {
        return false;
    }
    memcpy(out + *size, work, (size_t)length + 1);
    *size += (size_t)length;
    return true;
}

/* utf8proc 2.8 swallows U+11A7 after a Hangul syllable, so two texts would share a hash. That
 * character combines with nothing, so composing starts afresh at each. */
static size_t length_of_piece(hats_bytes text) {
    size_t length = 1;
    while (length < text.size &&
           !hats_bytes_start_with((hats_bytes){text.data + length, text.size - length},
                                  "\xe1\x86\xa7")) {
        length++;
    }
    return length;
}

const char *hats_text_normalise(hats_bytes given, char out[HATS_TEXT_MAX + 1]) {
    if (given.size == 0) {
        return "it is empty";
    }
    bool is_ascii = false;
    const char *wrong =
        given.size > HATS_TEXT_MAX_GIVEN ? too_long : check_characters(given, &is_ascii);
    if (wrong != NULL) {
        return wrong;
    }
    if (is_ascii && given.size <= HATS_TEXT_MAX) {
        memcpy(out, given.data, given.size);
        out[given.size] = '\0';
        return NULL;
    }
    size_t size = 0;
    for (hats_bytes piece; given.size > 0;) {
        if (!hats_take(&given, length_of_piece(given), &piece) ||
            !append_composed(piece, out, &size)) {
            return too_long;
        }
    }
    return NULL;
}
