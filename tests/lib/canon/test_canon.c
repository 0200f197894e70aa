#include "harness.h"

#include "base/utf8.h"
#include "canon/duration.h"
#include "canon/text.h"
#include "canon/time.h"
#include "canon/uuid.h"

#include <stdio.h>
#include <time.h>
#include <utf8proc.h>

static const int64_t half_past_two = 1778855400000;

static bool parses_to(const char *text, uint32_t leniency, int64_t expected) {
    int64_t time = 0;
    return hats_time_parse(hats_bytes_of(text), leniency, 0, &time) == NULL && time == expected;
}

static bool is_refused(const char *text, uint32_t leniency) {
    int64_t time = 0;
    return hats_time_parse(hats_bytes_of(text), leniency, 0, &time) != NULL;
}

static void a_bundle_takes_rfc_3339_alone(void) {
    const char *const same[] = {"2026-05-15T14:30:00Z", "2026-05-15t14:30:00.000000z",
                                "2026-05-15 16:30:00+02:00", "2026-05-14T23:00:00.0-15:30"};
    const char *const only_lenient[] = {"20260515T143000Z",       "2026-05-15T16:30:00+0200",
                                        "2026-05-15T14:30Z",      "2026-05-15 14:30:00 UTC",
                                        "2026-05-15T14:30:00,0Z", "20260515T1630+02"};
    const char *const never[] = {"2026-05-15T14:30:00",
                                 "2026-05-15T14:30:60Z",
                                 "2026-02-29T00:00:00Z",
                                 "2100-02-29T00:00:00Z",
                                 "0000-01-01T00:00:00Z",
                                 "2026-05-15T24:00:00Z",
                                 "2026-05-15T14:30:00.Z",
                                 "2026-05-15T14:30:00.0001Z",
                                 "2026-05-15T14:30:00+24:00",
                                 "2026-05-15T14:30:00Z ",
                                 "2026-05-15",
                                 "1778855400",
                                 ""};
    for (size_t i = 0; i < HATS_COUNT(same); i++) {
        CU_ASSERT(parses_to(same[i], 0, half_past_two));
    }
    for (size_t i = 0; i < HATS_COUNT(only_lenient); i++) {
        CU_ASSERT(is_refused(only_lenient[i], 0) &&
                  parses_to(only_lenient[i], HATS_TIME_ANY_ISO, half_past_two));
    }
    for (size_t i = 0; i < HATS_COUNT(never); i++) {
        CU_ASSERT(is_refused(never[i], 0) && is_refused(never[i], HATS_TIME_ANY_ISO));
    }
    CU_ASSERT(parses_to("1970-01-02", HATS_TIME_BARE_DATE, 86400000));
    CU_ASSERT(parses_to("1969-12-31T23:59:59.9999Z", HATS_TIME_CUT_FRACTION, -1));
}

static void times_agree_with_the_c_library(void) {
    const int64_t first = -62135596800000, past_last = 253402300800000;
    hats_rng rng = {1};
    size_t wrong = 0;
    for (uint32_t i = 0; i < 50000; i++) {
        const uint64_t after_first =
            i == 0 ? 0 : hats_rng_next(&rng) % (uint64_t)(past_last - first);
        const int64_t time = first + (int64_t)after_first;
        const time_t seconds = (time_t)(first / 1000 + (int64_t)(after_first / 1000));
        struct tm parts;
        char expected[96];
        REQUIRE(gmtime_r(&seconds, &parts) != NULL);
        snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ",
                 parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min,
                 parts.tm_sec, (int)(after_first % 1000));
        wrong +=
            strcmp(hats_time_format(time).text, expected) != 0 || !parses_to(expected, 0, time);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static bool normalises_to(const char *given, const char *expected) {
    char out[HATS_TEXT_MAX + 1];
    return hats_text_normalise(hats_bytes_of(given), out) == NULL && strcmp(out, expected) == 0;
}

static void text_is_composed(void) {
    CU_ASSERT(normalises_to("e\xcc\x81", "\xc3\xa9"));
    CU_ASSERT(normalises_to("\xe2\x84\xab", "\xc3\x85"));                 /* a singleton */
    CU_ASSERT(normalises_to("\xe0\xa5\x98", "\xe0\xa4\x95\xe0\xa4\xbc")); /* an exclusion */
    CU_ASSERT(normalises_to("\xe1\x84\x80\xe1\x85\xa1\xe1\x86\xa8", "\xea\xb0\x81")); /* Hangul */
    /* U+11A7 is one below the trailing consonants, and must not vanish into the syllable. */
    CU_ASSERT(normalises_to("\xea\xb0\x80\xe1\x86\xa7", "\xea\xb0\x80\xe1\x86\xa7"));
}

static void text_has_two_limits(void) {
    char given[HATS_TEXT_MAX_GIVEN], out[HATS_TEXT_MAX + 1];
    memset(given, 'a', sizeof given);
    CU_ASSERT_PTR_NULL(hats_text_normalise((hats_bytes){(uint8_t *)given, 1024}, out));
    CU_ASSERT_PTR_NOT_NULL(hats_text_normalise((hats_bytes){(uint8_t *)given, 1025}, out));
    CU_ASSERT_PTR_NOT_NULL(hats_text_normalise((hats_bytes){(uint8_t *)given, 0}, out));
    for (size_t i = 0; i < 3 * 513; i++) {
        given[i] = "e\xcc\x81"[i % 3];
    }
    CU_ASSERT_PTR_NULL(hats_text_normalise((hats_bytes){(uint8_t *)given, 3 * 512}, out));
    CU_ASSERT_PTR_NOT_NULL(hats_text_normalise((hats_bytes){(uint8_t *)given, 3 * 513}, out));
}

/* A later utf8proc assigns more, so then only one direction can be compared. */
static void exactly_the_characters_of_unicode_15_are_text(void) {
    const bool is_15 = strcmp(utf8proc_unicode_version(), "15.0.0") == 0;
    size_t wrong = 0, accepted = 0;
    for (uint32_t c = 0; c <= 0x10ffff; c++) {
        uint8_t bytes[4];
        char out[HATS_TEXT_MAX + 1];
        const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)c);
        const bool is_text = category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_CC &&
                             category != UTF8PROC_CATEGORY_CS;
        const bool is_accepted =
            hats_text_normalise((hats_bytes){bytes, hats_utf8_encode(c, bytes)}, out) == NULL;
        wrong += is_accepted != is_text && (is_15 || is_accepted);
        accepted += is_accepted;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(accepted, 149186 + 137468); /* its characters, and those for private use */
}

static void uuids_have_one_shape(void) {
    uint8_t id[HATS_UUID_SIZE];
    REQUIRE(hats_uuid_parse(hats_bytes_of("B8F3C2A1-4e5d-4a6b-9c8d-7e6f5a4b3c2d"), id));
    CU_ASSERT_STRING_EQUAL(hats_uuid_format(id).text, "b8f3c2a1-4e5d-4a6b-9c8d-7e6f5a4b3c2d");
    CU_ASSERT_FALSE(hats_uuid_parse(hats_bytes_of("b8f3c2a14e5d4a6b9c8d7e6f5a4b3c2d"), id));
    CU_ASSERT_FALSE(hats_uuid_parse(hats_bytes_of("b8f3c2a1-4e5d-4a6b-9c8d-7e6f5a4b3c2d0"), id));
}

static void durations_are_read_and_shown_exactly(void) {
    static const struct {
        const char *typed;
        const char *shown;
    } good[] = {{"0s", "0 s"},         {"1250ms", "1.25 s"},
                {"10 s", "10 s"},      {"125m", "2 h 5 min"},
                {"60min", "1 h"},      {"86400001ms", "1 d 0.001 s"},
                {"90s", "1 min 30 s"}, {"106751991167d", "106751991167 d"}};
    const char *const bad[] = {"", "5", "h", "-5s", "1.5h", "5  s", "5s ", "1h5m", "106751991168d"};
    int64_t milliseconds = 0;
    for (size_t i = 0; i < HATS_COUNT(good); i++) {
        REQUIRE(hats_duration_parse(hats_bytes_of(good[i].typed), &milliseconds));
        CU_ASSERT_STRING_EQUAL(hats_duration_format(milliseconds).text, good[i].shown);
    }
    for (size_t i = 0; i < HATS_COUNT(bad); i++) {
        CU_ASSERT_FALSE(hats_duration_parse(hats_bytes_of(bad[i]), &milliseconds));
    }
    CU_ASSERT_STRING_EQUAL(hats_duration_format(INT64_MIN).text,
                           "-106751991167 d 7 h 12 min 55.808 s");
}

TEST_MAIN(TEST(durations_are_read_and_shown_exactly), TEST(a_bundle_takes_rfc_3339_alone),
          TEST(times_agree_with_the_c_library), TEST(text_is_composed), TEST(text_has_two_limits),
          TEST(exactly_the_characters_of_unicode_15_are_text), TEST(uuids_have_one_shape))
