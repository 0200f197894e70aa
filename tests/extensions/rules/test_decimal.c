#include "extensions/rules/decimal.h"
#include "harness.h"

#include <inttypes.h>
#include <stdio.h>

static int32_t compare(const char *left, const char *right) {
    hats_decimal a;
    hats_decimal b;
    REQUIRE(hats_decimal_parse(hats_bytes_of(left), &a));
    REQUIRE(hats_decimal_parse(hats_bytes_of(right), &b));
    return hats_decimal_compare(&a, &b);
}

static void test_order_beyond_floating_point(void) {
    static const char *const rising[] = {
        "-1e99999999999999999999999",
        "-1e400",
        "-9007199254740993",
        "-9007199254740992",
        "-0.1",
        "-0.0e7",
        "1e-400",
        "0.1",
        "0.10000000000000000001",
        "9.99",
        "10",
        "50000",
        "50000.0000000000000000001",
        "9007199254740992",
        "9007199254740993",
        "18446744073709551616",
        "1e400",
        "1e99999999999999999999999",
    };
    for (size_t i = 0; i < HATS_COUNT(rising); i++) {
        for (size_t k = 0; k < HATS_COUNT(rising); k++) {
            CU_ASSERT_EQUAL(compare(rising[i], rising[k]), (i > k) - (i < k));
        }
    }
    CU_ASSERT_EQUAL(compare("-0", "0.00e99999999999999999999999"), 0);
}

/* Writes `value` with its point moved left by 1 to 6 places, and an exponent that undoes that. */
static void spell(hats_rng *rng, int64_t value, char text[64]) {
    const int32_t places = 1 + (int32_t)hats_rng_below(rng, 6);
    int64_t scale = 1;
    for (int32_t i = 0; i < places; i++) {
        scale *= 10;
    }
    const int64_t size = value < 0 ? -value : value;
    const int32_t written = snprintf(text, 64, "%s%" PRId64 ".%0*" PRId64 "%sE+%" PRId32,
                                     value < 0 ? "-" : "", size / scale, places, size % scale,
                                     hats_rng_below(rng, 2) == 0 ? "00" : "", places);
    REQUIRE(written < 64);
}

static void test_spellings_agree_with_integers(void) {
    hats_rng rng = {7};
    for (size_t i = 0; i < 20000; i++) {
        const int64_t a = (int64_t)hats_rng_below(&rng, 2400) - 1200;
        const int64_t b = a + (int64_t)hats_rng_below(&rng, i % 2 == 0 ? 3 : 2000) - 1;
        char left[64];
        char right[64];
        spell(&rng, a, left);
        spell(&rng, b, right);
        REQUIRE(compare(left, right) == (a > b) - (a < b));
    }
}

static void test_other_text_is_refused(void) {
    static const char *const wrong[] = {"",      "-",     "1.",   ".5", "1e",   "1e+",
                                        "1,000", "1_000", "0x10", "1 ", "1.2.3"};
    for (size_t i = 0; i < HATS_COUNT(wrong); i++) {
        hats_decimal number;
        CU_ASSERT_FALSE(hats_decimal_parse(hats_bytes_of(wrong[i]), &number));
    }
}

TEST_MAIN(TEST(test_order_beyond_floating_point), TEST(test_spellings_agree_with_integers),
          TEST(test_other_text_is_refused))
