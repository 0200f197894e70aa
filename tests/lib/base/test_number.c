#include "harness.h"

#include "base/number.h"

static bool parses_as(const char *text, uint64_t most, uint64_t expected) {
    uint64_t number = ~expected;
    return hats_number_parse(hats_bytes_of(text), most, &number) && number == expected;
}

static bool is_refused(const char *text, uint64_t most) {
    uint64_t number = 77;
    return !hats_number_parse(hats_bytes_of(text), most, &number) && number == 77;
}

static void the_limit_is_exact(void) {
    CU_ASSERT(parses_as("0", 0, 0) && is_refused("1", 0));
    CU_ASSERT(parses_as("255", 255, 255) && is_refused("256", 255));
    CU_ASSERT(parses_as("000000000000000000000000000255", 255, 255));
    CU_ASSERT(parses_as("18446744073709551615", UINT64_MAX, UINT64_MAX));
    CU_ASSERT(is_refused("18446744073709551616", UINT64_MAX));
    CU_ASSERT(is_refused("18446744073709551620", UINT64_MAX));
}

static void only_digits_are_a_number(void) {
    static const char *const texts[] = {"", "+1", "-1", " 1", "1 ", "1.0", "1e1", "0x1", "/", ":"};
    for (size_t i = 0; i < HATS_COUNT(texts); i++) {
        CU_ASSERT(is_refused(texts[i], UINT64_MAX));
    }
    uint64_t number;
    CU_ASSERT(!hats_number_parse((hats_bytes){(const uint8_t *)"1", 2}, 99, &number));
}

static void taking_stops_after_the_digits(void) {
    hats_bytes text = hats_bytes_of("12-345x");
    uint64_t number = 0;
    CU_ASSERT(hats_take_number(&text, 99, &number) && number == 12);
    CU_ASSERT(!hats_take_number(&text, 99, &number) && hats_take_one_of(&text, "-") != 0);
    CU_ASSERT(!hats_take_number(&text, 99, &number) && hats_bytes_is(text, "x"));
    hats_bytes part = {(const uint8_t *)"1234", 2}, nothing = {0};
    CU_ASSERT(hats_bytes_is(hats_take_digits(&part), "12") && part.size == 0);
    CU_ASSERT(hats_take_digits(&nothing).size == 0);
}

static void exponents_are_clamped_and_fractions_cut(void) {
    static const struct {
        const char *text;
        uint64_t clamped, thousandths;
    } rows[] = {{"Z", 0, 0},      {"5Z", 5, 500},     {"007Z", 7, 7},
                {"99Z", 99, 990}, {"101Z", 100, 101}, {"12399999999999999999999Z", 100, 123}};
    for (size_t i = 0; i < HATS_COUNT(rows); i++) {
        hats_bytes a = hats_bytes_of(rows[i].text), b = a;
        CU_ASSERT(hats_take_number_clamped(&a, 100) == rows[i].clamped && hats_bytes_is(a, "Z"));
        CU_ASSERT(hats_take_fraction(&b, 3) == rows[i].thousandths && hats_bytes_is(b, "Z"));
    }
}

TEST_MAIN(TEST(the_limit_is_exact), TEST(only_digits_are_a_number),
          TEST(taking_stops_after_the_digits), TEST(exponents_are_clamped_and_fractions_cut))
