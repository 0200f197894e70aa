#include "canon/text.h"

#include "base/utf8.h"

#include <stdlib.h>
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

enum {
    /* No character decomposes into more than two code points for each of its bytes. */
    MOST_DECOMPOSED = 2 * HATS_TEXT_MAX_GIVEN
};

static const utf8proc_option_t nfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;

static uint64_t class_of(utf8proc_int32_t code_point) {
    return (uint64_t)utf8proc_get_property(code_point)->combining_class;
}

static int compare_marks(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Unicode's canonical ordering: a stable sort of each run of marks by class. False for a run that
 * no text has room for. */
static bool order_marks(utf8proc_int32_t *text, size_t length) {
    uint64_t marks[HATS_TEXT_MAX]; /* class, place in the run, code point */
    for (size_t start = 0, count = 0; start < length; start += count + 1) {
        for (count = 0; start + count < length && class_of(text[start + count]) != 0; count++) {
            if (count == HATS_COUNT(marks)) {
                return false;
            }
            const utf8proc_int32_t mark = text[start + count];
            marks[count] = class_of(mark) << 48 | (uint64_t)count << 32 | (uint32_t)mark;
        }
        qsort(marks, count, sizeof *marks, compare_marks);
        for (size_t i = 0; i < count; i++) {
            text[start + i] = (utf8proc_int32_t)(marks[i] & UINT32_MAX);
        }
    }
    return true;
}

/* As utf8proc_decompose, whose ordering is quadratic: a few kilobytes of marks cost as much as a
 * hundred nodes. Negative if there is no room. */
static utf8proc_ssize_t decompose(hats_bytes text, utf8proc_int32_t out[MOST_DECOMPOSED]) {
    utf8proc_ssize_t length = 0;
    for (hats_bytes taken; text.size > 0;) {
        uint32_t code_point = 0;
        const size_t size = hats_utf8_decode(text, &code_point);
        const utf8proc_ssize_t room = MOST_DECOMPOSED - length;
        const utf8proc_ssize_t added =
            utf8proc_decompose_char((utf8proc_int32_t)code_point, out + length, room, nfc, NULL);
        if (size == 0 || !hats_take(&text, size, &taken) || added < 0 || added > room) {
            return -1;
        }
        length += added;
    }
    return order_marks(out, (size_t)length) ? length : -1;
}

static bool append_composed(hats_bytes piece, char out[HATS_TEXT_MAX + 1], size_t *size) {
    utf8proc_int32_t work[MOST_DECOMPOSED + 1];
    utf8proc_ssize_t length = decompose(piece, work);
    if (length < 0) {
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
