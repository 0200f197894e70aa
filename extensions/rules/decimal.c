#include "decimal.h"

#include "base/number.h"

/* Leaves room to add the count of any text's digits. */
#define EXPONENT_BOUND (INT64_MAX / 10)

static bool take_exponent(hats_bytes *text, int64_t *exponent) {
    *exponent = 0;
    if (hats_take_one_of(text, "eE") == 0) {
        return true;
    }
    const int64_t sign = hats_take_one_of(text, "+-") == '-' ? -1 : 1;
    const size_t size = text->size;
    *exponent = sign * (int64_t)hats_take_number_clamped(text, EXPONENT_BOUND);
    return text->size < size;
}

bool hats_decimal_parse(hats_bytes text, hats_decimal *number) {
    const int32_t sign = hats_take_one_of(&text, "-") != 0 ? -1 : 1;
    hats_bytes digits = text;
    const size_t whole = hats_take_digits(&text).size;
    if (whole == 0 || (hats_take_one_of(&text, ".") != 0 && hats_take_digits(&text).size == 0)) {
        return false;
    }
    digits.size -= text.size;
    int64_t exponent = 0;
    if (!take_exponent(&text, &exponent) || text.size > 0) {
        return false;
    }
    exponent += (int64_t)whole;
    for (uint8_t skipped = 0; (skipped = hats_take_one_of(&digits, "0.")) != 0;) {
        exponent -= skipped == '0';
    }
    *number = digits.size > 0 ? (hats_decimal){sign, digits, exponent} : (hats_decimal){0};
    return true;
}

/* '0' past the end. */
static uint8_t next_digit(hats_bytes *digits) {
    (void)hats_take_one_of(digits, ".");
    const uint8_t digit = hats_take_one_of(digits, "0123456789");
    return digit != 0 ? digit : '0';
}

int32_t hats_decimal_compare(const hats_decimal *a, const hats_decimal *b) {
    if (a->sign != b->sign) {
        return a->sign < b->sign ? -1 : 1;
    }
    if (a->exponent != b->exponent) {
        return a->exponent < b->exponent ? -a->sign : a->sign;
    }
    hats_bytes left = a->digits;
    hats_bytes right = b->digits;
    while (left.size > 0 || right.size > 0) {
        const int32_t difference = next_digit(&left) - next_digit(&right);
        if (difference != 0) {
            return difference < 0 ? -a->sign : a->sign;
        }
    }
    return 0;
}
