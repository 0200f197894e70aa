/* These cases are the format: sealed bundles stop verifying if one of them changes. */
#include "harness.h"

#include "base/buffer.h"
#include "log/derive.h"
#include "json/pointer.h"

#include <stdio.h>

#define T INT64_C(1778855400000) /* 2026-05-15T14:30:00Z */

static hats_log_description derive(const char *zone, const char *entry, bool is_first,
                                   int64_t previous) {
    hats_error error;
    hats_log_deriver *deriver = hats_log_deriver_new(&(hats_log_fields){"/a", "/t", zone}, &error);
    hats_log_description description;
    REQUIRE(deriver != NULL && hats_log_derive(deriver, hats_bytes_of(entry), is_first, previous,
                                               &description, &error));
    hats_log_deriver_free(deriver);
    return description;
}

static void times(void) {
    static const struct {
        const char *json;
        int64_t time; /* 1 is the previous node's */
    } cases[] = {
        {"\"2026-05-15T14:30:00.123999999Z\"", T + 123},
        {"\"2026-05-15 16:30:00,5 +0200\"", T + 500},
        {"\"20260515t1230-02\"", T},
        {"\"2026-05-15T14:30:00 utc\"", T},
        {"1778855400", T},
        {"1778855400.9999999", T + 999},
        {"\"1778855400.25\"", T + 250},
        {"1778855400123", T + 123},
        {"1778855400123999.9", T + 123},
        {"\"1778855400123999999\"", T + 123},
        {"1.7788554001e+09", T + 100},
        {"0.0177885540012E14", T + 120},
        {"17788554000000e-1", T},
        {"100000000", INT64_C(100000000000)},
        {"99999999", 1},
        {"20260515143000", 1},
        {"17788554001239999990", 1},
        {"-1778855400", 1},
        {"0e12", 1},
        {"1e9999", 1},
        {"true", 1},
        {"[1778855400]", 1},
        {"\"2026-05-15\"", 1},
        {"\"2026-05-15T14:30:00\"", 1},
        {"\"2026-06-30T23:59:60Z\"", 1},
        {"\"9999-12-31T23:00:00-02:00\"", 1},
        {"\"15/05/2026 14:30:00Z\"", 1},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        char entry[128];
        (void)snprintf(entry, sizeof entry, "{\"t\":%s}", cases[i].json);
        const hats_log_description got = derive(NULL, entry, false, 1);
        CU_ASSERT_EQUAL(got.time, cases[i].time);
        CU_ASSERT_EQUAL(got.time_fallback != HATS_LOG_AS_WRITTEN, cases[i].time == 1);
    }
}

static void zones_and_order(void) {
    const char *local = "{\"t\":\"2026-05-15T09:00:00\"}";
    CU_ASSERT_EQUAL(derive(NULL, local, true, 1).time_fallback, HATS_LOG_NO_ZONE);
    CU_ASSERT_EQUAL(derive("-05:30", local, true, 1).time, T);
    CU_ASSERT_EQUAL(derive("-0530", local, true, T + 5).time, T);
    CU_ASSERT_EQUAL(derive("-05:30", local, false, T + 5).time, T + 5);
    CU_ASSERT_EQUAL(derive("+09", "{\"t\":\"2026-05-15T14:30:00Z\"}", true, 1).time, T);
    CU_ASSERT_STRING_EQUAL(hats_log_zone_format(-330).text, "-05:30");
    int32_t minutes = 0;
    hats_error error;
    CU_ASSERT(!hats_log_zone_parse("Europe/Oslo", &minutes, &error));
    CU_ASSERT(!hats_log_zone_parse("+24:00", &minutes, &error));
}

static void actions(void) {
    static const char *const cases[][2] = {
        {" {\"\\u0061\": \"e\\u0301\", \"b\": 1, \"b\": 2} ", "\xc3\xa9"},
        {"{\"a\":\"READ\",\"a\":\"DELETE\"}", "UNKNOWN"},
        {"{\"a\":\"READ\"} x", "UNKNOWN"},
        {"{\"a\":\"READ\",\"b\":\"\xff\"}", "UNKNOWN"},
        {"\xef\xbb\xbf{\"a\":\"READ\"}", "UNKNOWN"},
        {"{\"b\":{\"a\":\"READ\"}}", "UNKNOWN"},
        {"{\"a\":\"\"}", "UNKNOWN"},
        {"{\"a\":\"x\\u0000y\"}", "UNKNOWN"},
        {"{\"a\":7}", "UNKNOWN"},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        const hats_log_description got = derive(NULL, cases[i][0], true, 1);
        CU_ASSERT_STRING_EQUAL(got.action, cases[i][1]);
    }
}

static void pointers(void) {
    static const char json[] =
        "{\"l\":[1,{\"x\":2}],\"a/b\":{\"~\":\"s\"},\"\":null,\"d\":{\"x\":1},"
        "\"d\":3,\"0\":[ ]}";
    static const char *const cases[][2] = {
        {"/l/1/x", "2"}, {"/l/1", "{\"x\":2}"}, {"/a~1b/~0", "s"}, {"/", "null"}, {"", json},
        {"/0", "[ ]"},   {"/l/01", NULL},       {"/l/-", NULL},    {"/x", NULL},  {"/d/x", NULL},
    };
    hats_arena arena = {0};
    hats_error error;
    hats_pointer all[HATS_COUNT(cases)];
    CU_ASSERT(!hats_pointer_parse(hats_bytes_of("a"), &arena, all, &error));
    CU_ASSERT(!hats_pointer_parse(hats_bytes_of("/a~"), &arena, all, &error));
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        REQUIRE(hats_pointer_parse(hats_bytes_of(cases[i][0]), &arena, &all[i], &error));
    }
    hats_pointer_finder *finder = hats_pointer_finder_new(all, HATS_COUNT(all));
    REQUIRE(finder != NULL);
    const hats_pointer_value *values = hats_pointer_find(finder, hats_bytes_of(json), &error);
    REQUIRE(values != NULL);
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        CU_ASSERT_EQUAL(values[i].outcome == HATS_POINTER_FOUND, cases[i][1] != NULL);
        CU_ASSERT(cases[i][1] == NULL || hats_bytes_is(values[i].text, cases[i][1]));
    }
    CU_ASSERT_EQUAL(values[HATS_COUNT(cases) - 1].outcome, HATS_POINTER_AMBIGUOUS);
    hats_pointer_finder_free(finder);
    hats_arena_free(&arena);
}

TEST_MAIN(TEST(times), TEST(zones_and_order), TEST(actions), TEST(pointers))
