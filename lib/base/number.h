/* Whole numbers written in decimal. None of these takes a sign or a space, and all of them allow
 * leading zeros: a format that forbids those, or limits the digits, looks at the text itself. */
#ifndef HATS_BASE_NUMBER_H
#define HATS_BASE_NUMBER_H

#include "base/bytes.h"

/* Splits the digits off the front of `*cursor`. There may be none. */
static inline hats_bytes hats_take_digits(hats_bytes *cursor) {
    hats_bytes digits = {cursor->data, 0};
    for (; cursor->size > 0 && hats_ascii_is_digit(*cursor->data); cursor->size--) {
        cursor->data++;
        digits.size++;
    }
    return digits;
}

/* True if `text` is one or more digits and nothing else, and is worth no more than `most`.
 * On false `*number` is unchanged. */
HATS_MUST_USE static inline bool hats_number_parse(hats_bytes text, uint64_t most,
                                                   uint64_t *number) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!hats_ascii_is_digit(text.data[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, text.data[i] - '0', &value)) {
            return false;
        }
    }
    if (text.size == 0 || value > most) {
        return false;
    }
    *number = value;
    return true;
}

/* The same for all the digits at the front of `*cursor`, which are consumed in any case. */
HATS_MUST_USE static inline bool hats_take_number(hats_bytes *cursor, uint64_t most,
                                                  uint64_t *number) {
    return hats_number_parse(hats_take_digits(cursor), most, number);
}

/* For an exponent, which may be of any length: 0 if there are no digits at the front of `*cursor`,
 * and `most` if they are worth more. */
static inline uint64_t hats_take_number_clamped(hats_bytes *cursor, uint64_t most) {
    const hats_bytes digits = hats_take_digits(cursor);
    uint64_t number = 0;
    if (digits.size > 0 && !hats_number_parse(digits, most, &number)) {
        return most;
    }
    return number;
}

/* Consumes the digits after a decimal point, and gives the first `places` (at most 19) as a whole
 * number: with 3 places, "5" is 500 and "12399" is 123. */
static inline uint64_t hats_take_fraction(hats_bytes *cursor, size_t places) {
    hats_bytes kept = hats_take_digits(cursor);
    if (kept.size > places) {
        kept.size = places;
    }
    size_t place = kept.size;
    uint64_t number = hats_take_number_clamped(&kept, UINT64_MAX);
    for (; place < places; place++) {
        number *= 10;
    }
    return number;
}

#endif
