#include "harness.h"

#include "trust/trust.h"

#include <stdio.h>

#define KEY_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define KEY_B "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
#define NORTH "north.example+54b6bfcf+BP57pG4FGrMY8CaHjFewAAqs7XAs1IJ9Lhs5TK0zOHPM"
#define ALIAS "alias.example+b1597a73+BP57pG4FGrMY8CaHjFewAAqs7XAs1IJ9Lhs5TK0zOHPM"
#define SOUTH "south.example+0f98e40a+BJ7lgWrIKyj2SD2xnMIcQVNUsktQhPc2LhwgpXQyRgH+"
#define SIGNERS "signers: [{name: web1, key_id: " KEY_A "}]\n"
#define TRAIL(more) "trails: [{name: web1, signer: web1, origin: o" more "}]\n"

static void every_section_is_read(void) {
    static const char text[] =
        SIGNERS "trails:\n"
                "  - {name: web2, signer: web1, origin: b}\n"
                "  - name: web1\n"
                "    signer: web1\n"
                "    origin: b\n"
                "    since: 1970-01-02\n"
                "    until: 1970-01-04\n"
                "    max_gap: 5m\n"
                "    excused: [{since: 1970-01-02, until: 1970-01-03, reason: power cut}]\n"
                "  - {name: web1, signer: old, origin: a}\n"
                "erasers: [{name: office, key_id: " KEY_B "}]\n"
                "anchors:\n"
                "  witnesses: [" NORTH ", " SOUTH "]\n"
                "  authorities: [{name: tsa, certificates: tsa.pem}]\n";
    const int64_t day = 86400000;
    hats_arena arena = {0};
    hats_trust trust;
    hats_error error;
    REQUIRE(hats_trust_parse(hats_bytes_of(text), &arena, &trust, &error));
    const hats_trust_trail *trail = hats_trust_find_trail(&trust, "web1", "b");
    REQUIRE(trail != NULL);
    CU_ASSERT(trail->since == day && trail->until == 3 * day && trail->max_gap == 300000);
    CU_ASSERT_PTR_EQUAL(hats_trust_overlapping_excuse(trail, 0, day + 1), trail->excuses);
    CU_ASSERT_PTR_NULL(hats_trust_overlapping_excuse(trail, 0, day));
    CU_ASSERT_PTR_NULL(hats_trust_overlapping_excuse(trail, 2 * day, 3 * day));
    trail = hats_trust_find_trail(&trust, "web1", "a");
    REQUIRE(trail != NULL);
    CU_ASSERT(trail->since == INT64_MIN && trail->until == INT64_MAX && trail->max_gap == -1);
    CU_ASSERT_PTR_NULL(hats_trust_find_trail(&trust, "web2", "a"));
    CU_ASSERT_PTR_NULL(hats_trust_eraser(&trust, trust.entries[0].key_id));
    CU_ASSERT_STRING_EQUAL(hats_trust_eraser(&trust, trust.erasers[0].key_id), "office");
    CU_ASSERT_EQUAL(trust.anchors.quorum, 2);
    CU_ASSERT_EQUAL(trust.anchors.authority_count, 1);
    CU_ASSERT_EQUAL(trust.anchors.max_delay, 7200000);
    hats_arena_free(&arena);
}

static void settings_that_would_check_nothing_are_refused(void) {
    static const struct {
        const char *text;
        const char *complaint;
    } cases[] = {
        {"{}", "signers"},
        {"anchors:", "anchors is empty"},
        {"anchors: {witnesses: []}", "witnesses is empty"},
        {"anchors: {authorities: []}", "authorities is empty"},
        {"anchors: {quorum: 1}", "no witnesses"},
        {"anchors: {witnesses: [" NORTH "], quorum: 0}", "quorum must be"},
        {"anchors: {witnesses: [" NORTH "], quorum: 2}", "quorum must be"},
        {"anchors: {witnesses: [" NORTH ", " ALIAS "]}", "count twice"},
        {"anchors: {witnesses: [north.example]}", "verifier key"},
        {"anchors: {witness: [" NORTH "]}", "witnesses"},
        {"anchors: {authorities: [{name: tsa}]}", "certificates"},
        {"anchors: {max_delay: 0s}", "cannot be 0"},
        {"anchors: {max_delay: 2}", "not a duration"},
        {"anchors: {max_delay: 106751991167d}", "at most"},
        {"trails: [{name: web1, signer: web1}]", "origin"},
        {TRAIL(", since: 2026-01-01, until: 2026-01-01"), "later than since"},
        {TRAIL(", excused: [{since: 2026-01-01, reason: r}]"), "until"},
        {TRAIL(", excused: [{since: 2026-01-01, until: 2026-01-02}]"), "reason"},
        {TRAIL("}, {name: web1, signer: other, origin: o"), "repeated"},
        {"erasers: [{name: a, key_id: " KEY_B "}, {name: b, key_id: " KEY_B "}]", "repeated"},
        {SIGNERS TRAIL("") "erasers: [{name: a, key_id: " KEY_A "}]", "key of its own"},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        hats_arena arena = {0};
        hats_trust trust;
        hats_error error = {0};
        if (hats_trust_parse(hats_bytes_of(cases[i].text), &arena, &trust, &error) ||
            strstr(error.message, cases[i].complaint) == NULL || error.line == 0) {
            (void)fprintf(stderr, "%s\n  gave: %s\n", cases[i].text, error.message);
            CU_FAIL("it was not refused as expected");
        }
        hats_arena_free(&arena);
    }
}

TEST_MAIN(TEST(every_section_is_read), TEST(settings_that_would_check_nothing_are_refused))
