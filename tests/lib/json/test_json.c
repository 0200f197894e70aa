#include "compare.h"
#include "harness.h"

#include "base/buffer.h"

#include <stdio.h>

enum {
    WINDOW = 120 * 1024
};

#define PICK(rng, choices) ((choices)[hats_rng_below(rng, HATS_COUNT(choices))])

static void add_string(hats_rng *rng, hats_buffer *out) {
    static const char *const pieces[] = {"a",
                                         "b",
                                         " ",
                                         "\\n",
                                         "\\\"",
                                         "\\\\",
                                         "\\/",
                                         "\\u0061",
                                         "\\u00E9",
                                         "\\ud83d\\ude00",
                                         "\xc3\xa9",
                                         "\xe2\x82\xac",
                                         "\xf0\x9f\x98\x80",
                                         "\x7f",
                                         "{",
                                         "]",
                                         "\\u0000"};
    hats_buffer_append_byte(out, '"');
    for (size_t left = hats_rng_below(rng, 5); left > 0; left--) {
        hats_buffer_printf(out, "%*s%s",
                           hats_rng_below(rng, 10) == 0 ? (int)hats_rng_below(rng, 400) : 0, "",
                           PICK(rng, pieces));
    }
    hats_buffer_append_byte(out, '"');
}

static void add_value(hats_rng *rng, hats_buffer *out, uint32_t depth) {
    static const char *const scalars[] = {"true", "false", "null", "0",    "-0",
                                          "12",   "-7.25", "1e3",  "2E-2", "9007199254740993"};
    static const char *const spaces[] = {"", "", " ", "\n", "\r\n\t"};
    const size_t kind = hats_rng_below(rng, depth < 4 ? 4 : 2);
    hats_buffer_append_text(out, PICK(rng, spaces));
    if (kind == 0) {
        hats_buffer_append_text(out, PICK(rng, scalars));
    } else if (kind == 1) {
        add_string(rng, out);
    } else {
        hats_buffer_append_text(out, kind == 2 ? "[" : "{");
        for (size_t i = 0, count = hats_rng_below(rng, 4); i < count; i++) {
            hats_buffer_append_text(out, i > 0 ? "," : "");
            if (kind == 3) {
                add_string(rng, out);
                hats_buffer_printf(out, "%s:", PICK(rng, spaces));
            }
            add_value(rng, out, depth + 1);
        }
        hats_buffer_append_text(out, kind == 2 ? "]" : "}");
    }
    hats_buffer_append_text(out, PICK(rng, spaces));
}

static void damage(hats_rng *rng, hats_buffer *text, size_t from) {
    static const char likely[] = "\"\\,:[]{}0-+.eEud8 \n\x01\x80\xc0\xed\xa0\xf4\x90";
    const size_t at = from + hats_rng_below(rng, text->size - from);
    if (hats_rng_below(rng, 5) == 0) {
        hats_buffer_truncate(text, at);
    } else {
        text->data[at] = (uint8_t)likely[hats_rng_below(rng, sizeof likely - 1)];
    }
}

/* Every hundredth document is pushed up against the end of the window, so that refills cut tokens.
 */
static void agrees_with_jansson_on_random_documents(void) {
    hats_rng rng = {2};
    size_t outcomes[THEY_DIFFER + 1] = {0};
    hats_buffer text = {0};
    for (uint32_t i = 0; i < 40000; i++) {
        const size_t padding = i % 100 == 0 ? WINDOW - 1 - hats_rng_below(&rng, 40) : 0;
        hats_buffer_truncate(&text, 0);
        hats_buffer_printf(&text, "%s%*s%s", padding > 0 ? "[\"" : "",
                           (int)(padding > 0 ? padding - 4 : 0), "", padding > 0 ? "\"," : "");
        add_value(&rng, &text, 0);
        hats_buffer_append_text(&text, padding > 0 ? "]" : "");
        REQUIRE(!text.failed);
        if (hats_rng_below(&rng, 2) == 0) {
            damage(&rng, &text, padding);
        }
        const comparison outcome = compare_with_jansson(hats_buffer_bytes(&text));
        if (outcomes[outcome]++ == 0 && outcome == THEY_DIFFER) {
            printf("they differ on: %s\n", hats_buffer_text(&text) + padding);
        }
    }
    hats_buffer_free(&text);
    CU_ASSERT_EQUAL(outcomes[THEY_DIFFER], 0);
    CU_ASSERT(outcomes[BOTH_ACCEPT] > 10000 && outcomes[BOTH_REFUSE] > 10000 &&
              outcomes[BEYOND_JANSSON] < 5000);
}

static void errors_have_a_line_a_column_and_a_cause(void) {
    static const struct {
        const char *text;
        uint64_t line, column;
        const char *cause;
    } cases[] = {
        {"", 1, 1, "empty"},
        {"{\"\xc3\xa9\": 1,\r\n \"\xc3\xa9\": x}", 2, 2, "twice"},
        {"{\"a\": 1, \"\\u0061\": 2}", 1, 10, "twice"},
        {"[\"\xc3\xa9\", x]", 1, 7, "expected a JSON value"},
        {"[1,\n2,]", 2, 3, "trailing comma"},
        {"[\"\\ud800\"]", 1, 3, "surrogate"},
        {"[\"caf\xe9\"]", 1, 6, "UTF-8"},
        {"{} {}", 1, 4, "nothing after"},
        {"[01]", 1, 2, "not a JSON number"},
        {"{\"a\": \"b", 1, 9, "cut short"},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        hats_error error = {0};
        CU_ASSERT_PTR_NULL(read_as_stream(hats_bytes_of(cases[i].text), &error));
        CU_ASSERT(error.line == cases[i].line && error.column == cases[i].column);
        CU_ASSERT_PTR_NOT_NULL(strstr(error.message, cases[i].cause));
    }
}

TEST_MAIN(TEST(agrees_with_jansson_on_random_documents),
          TEST(errors_have_a_line_a_column_and_a_cause))
