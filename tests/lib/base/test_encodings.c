#include "harness.h"

#include "base/base64.h"
#include "base/utf16.h"

#include <openssl/evp.h>

#define BYTES(literal) ((hats_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void base64_is_openssls_and_reads_back(void) {
    uint8_t data[260], expected[360], back[260];
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)(i * 167 + 13);
    }
    for (size_t size = 0; size < sizeof data; size++) {
        hats_buffer text = {0}, decoded = {0};
        hats_base64_append(&text, (hats_bytes){data, size});
        EVP_EncodeBlock(expected, data, (int)size);
        const hats_bytes digits = hats_buffer_bytes(&text);
        CU_ASSERT(hats_bytes_is(digits, (const char *)expected));
        CU_ASSERT(hats_base64_decode(digits, back, size) && memcmp(back, data, size) == 0);
        CU_ASSERT(!hats_base64_decode(digits, back, size + 1));
        CU_ASSERT(size == 0 || !hats_base64_decode(digits, back, size - 1));
        CU_ASSERT(hats_base64_append_decoded(&decoded, digits) &&
                  hats_bytes_equal(hats_buffer_bytes(&decoded), (hats_bytes){data, size}));
        hats_buffer_free(&text);
        hats_buffer_free(&decoded);
    }
}

static void base64_takes_only_its_alphabet(void) {
    size_t taken = 0;
    for (uint32_t c = 0; c < 256; c++) {
        const uint8_t text[4] = {'A', (uint8_t)c, 'A', 'A'};
        uint8_t out[3];
        taken += hats_base64_decode((hats_bytes){text, 4}, out, 3);
    }
    CU_ASSERT(taken == 64);
}

static void only_one_base64_decoder_forgives_stray_bits(void) {
    static const struct {
        const char *text;
        bool is_forgiven;
    } rows[] = {{"Zh==", true},        {"Zm9=", true},  {"Zg", false},     {"Zg=", false},
                {"Z===", false},       {"====", false}, {"Zg=A", false},   {"Zg==Zg==", false},
                {"Zm9vYg==\n", false}, {"Zm9 ", false}, {"Zm9v==", false}, {"Zm-_", false}};
    for (size_t i = 0; i < HATS_COUNT(rows); i++) {
        const hats_bytes text = hats_bytes_of(rows[i].text);
        uint8_t out[9] = {0};
        hats_buffer decoded = {0};
        CU_ASSERT(!hats_base64_decode(text, out, hats_base64_size(text)));
        CU_ASSERT(out[hats_base64_size(text)] == 0);
        CU_ASSERT(hats_base64_append_decoded(&decoded, text) == rows[i].is_forgiven);
        hats_buffer_free(&decoded);
    }
}

static void a_mark_is_taken_whole_or_not_at_all(void) {
    static const struct {
        const char *text, *rest;
        hats_byte_order_mark mark;
    } rows[] = {{"", "", HATS_MARK_NONE},
                {"\xef\xbbx", "\xef\xbbx", HATS_MARK_NONE},
                {"\xef\xbb\xbfx", "x", HATS_MARK_UTF8},
                {"\xff\xfex", "x", HATS_MARK_UTF16_LE},
                {"\xfe\xffx", "x", HATS_MARK_UTF16_BE}};
    for (size_t i = 0; i < HATS_COUNT(rows); i++) {
        hats_bytes text = hats_bytes_of(rows[i].text);
        CU_ASSERT(hats_starts_as_utf16(text) == (i >= 3));
        CU_ASSERT(hats_take_byte_order_mark(&text) == rows[i].mark &&
                  hats_bytes_is(text, rows[i].rest));
    }
}

static void utf16_converts_both_ways(void) {
    /* NUL, the neighbours of the surrogates, and the first, a common and the last of the pairs. */
    const hats_bytes narrow =
        BYTES("\0\xed\x9f\xbf\xee\x80\x80\xf0\x90\x80\x80\xf0\x9f\x98\x80\xf4\x8f\xbf\xbf");
    const hats_bytes wide[] = {[HATS_MARK_UTF16_LE] = BYTES(
                                   "\0\0\xff\xd7\0\xe0\0\xd8\0\xdc\x3d\xd8\0\xde\xff\xdb\xff\xdf"),
                               [HATS_MARK_UTF16_BE] = BYTES(
                                   "\0\0\xd7\xff\xe0\0\xd8\0\xdc\0\xd8\x3d\xde\0\xdb\xff\xdf\xff")};
    for (hats_byte_order_mark order = HATS_MARK_UTF16_LE; order <= HATS_MARK_UTF16_BE; order++) {
        hats_buffer there = {0}, back = {0};
        hats_utf8_append_as_utf16(&there, narrow, order);
        CU_ASSERT(hats_bytes_equal(hats_buffer_bytes(&there), wide[order]));
        CU_ASSERT(hats_utf16_append_as_utf8(&back, wide[order], order).size == 0);
        CU_ASSERT(hats_bytes_equal(hats_buffer_bytes(&back), narrow));
        hats_buffer_free(&there);
        hats_buffer_free(&back);
    }
}

static void utf16_stops_at_what_is_no_character(void) {
    const hats_bytes texts[] = {BYTES("\0x\0"),           BYTES("\0x\xd8\0"),
                                BYTES("\0x\xd8\0\xdc"),   BYTES("\0x\xd8\0\0y"),
                                BYTES("\0x\xdc\0\xdc\0"), BYTES("\0x\xd8\0\xd8\0")};
    for (size_t i = 0; i < HATS_COUNT(texts); i++) {
        hats_buffer out = {0};
        const hats_bytes rest = hats_utf16_append_as_utf8(&out, texts[i], HATS_MARK_UTF16_BE);
        CU_ASSERT(rest.size == texts[i].size - 2 && hats_bytes_is(hats_buffer_bytes(&out), "x"));
        hats_buffer_free(&out);
    }
}

TEST_MAIN(TEST(base64_is_openssls_and_reads_back), TEST(base64_takes_only_its_alphabet),
          TEST(only_one_base64_decoder_forgives_stray_bits),
          TEST(a_mark_is_taken_whole_or_not_at_all), TEST(utf16_converts_both_ways),
          TEST(utf16_stops_at_what_is_no_character))
