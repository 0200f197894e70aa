/* There is no arithmetic on floats here, only the C library's two exactly rounded conversions. The
 * locale's one influence on those is the decimal point, so text goes in without one and comes out
 * as its digits alone. */
#include "number.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* The midpoint of two float64s has at most 767 significant digits. */
    KEPT_DIGITS = 800,
    ENOUGH_DIGITS = 17,
    EXPONENT_BOUND = 1000000000,
};

#define INFINITY_BITS UINT64_C(0x7FF0000000000000)

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int64_t exponent;
} decimal;

static uint64_t bits_of(const char *digits, int64_t exponent) {
    char text[KEPT_DIGITS + 32];
    (void)snprintf(text, sizeof text, "%se%" PRId64, digits, exponent);
    const double value = strtod(text, NULL);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static int64_t take_exponent(hats_bytes *rest) {
    const bool is_negative = hats_take_one_of(rest, "+-") == '-';
    const int64_t exponent = (int64_t)hats_take_number_clamped(rest, EXPONENT_BOUND);
    return is_negative ? -exponent : exponent;
}

static uint64_t read_magnitude(hats_bytes rest) {
    char digits[KEPT_DIGITS + 2] = "0";
    size_t count = 0;
    int64_t exponent = 0;
    bool is_in_fraction = false;
    bool has_more = false;
    for (uint8_t c; (c = hats_take_one_of(&rest, "0123456789.")) != 0;) {
        if (c == '.') {
            is_in_fraction = true;
            continue;
        }
        exponent -= is_in_fraction;
        if (count == KEPT_DIGITS) {
            exponent++;
            has_more |= c != '0';
        } else if (count > 0 || c != '0') {
            digits[count++] = (char)c;
        }
    }
    if (has_more) {
        digits[count] = '1';
        exponent--;
    }
    if (hats_take_one_of(&rest, "eE") != 0) {
        exponent += take_exponent(&rest);
    }
    return bits_of(digits, exponent);
}

static decimal round_to(uint64_t bits, int32_t precision) {
    double value;
    memcpy(&value, &bits, sizeof value);
    char text[64];
    (void)snprintf(text, sizeof text, "%.*e", (int)precision - 1, value);
    char *mark = strrchr(text, 'e');
    hats_bytes exponent = hats_bytes_of(mark + 1);
    /* The first digit moves up to the others, over the locale's point. */
    char *first = mark - precision;
    *first = text[0];
    hats_bytes digits = hats_bytes_of(first);
    return (decimal){hats_take_number_clamped(&digits, UINT64_MAX),
                     take_exponent(&exponent) - (precision - 1)};
}

static bool reads_back(decimal number, uint64_t bits) {
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, number.digits);
    return bits_of(digits, number.exponent) == bits;
}

static decimal shortest(uint64_t bits) {
    for (int32_t precision = 1; precision < ENOUGH_DIGITS; precision++) {
        decimal number = round_to(bits, precision);
        if (reads_back(number, bits)) {
            return number;
        }
        /* Above a power of two the gap is twice as wide, so a further decimal may still fit. */
        number.digits++;
        if (bits << 12 == 0 && reads_back(number, bits)) {
            return number;
        }
    }
    return round_to(bits, ENOUGH_DIGITS);
}

static void lay_out(hats_buffer *out, decimal number) {
    static const char zeros[] = "000000000000000000000";
    for (; number.digits % 10 == 0; number.digits /= 10) {
        number.exponent++;
    }
    char digits[24];
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number.digits);
    const int point = count + (int)number.exponent;
    if (point > 21 || point <= -6) {
        hats_buffer_printf(out, "%c%s%se%+d", digits[0], count > 1 ? "." : "", digits + 1,
                           point - 1);
    } else if (point >= count) {
        hats_buffer_printf(out, "%s%.*s", digits, point - count, zeros);
    } else if (point > 0) {
        hats_buffer_printf(out, "%.*s.%s", point, digits, digits + point);
    } else {
        hats_buffer_printf(out, "0.%.*s%s", -point, zeros, digits);
    }
}

bool hats_number_append_canonical(hats_buffer *out, hats_bytes text) {
    const bool is_negative = hats_take_one_of(&text, "-") != 0;
    const uint64_t bits = read_magnitude(text);
    if (bits != 0 && bits != INFINITY_BITS) {
        hats_buffer_append_text(out, is_negative ? "-" : "");
        lay_out(out, shortest(bits));
    }
    return bits != INFINITY_BITS;
}
