/* Our heads against libcbor's. */
#include "harness.h"

#include "canon/cbor.h"

#include <cbor.h>

enum {
    LONGEST_HEAD = 9
};

/* Empties `ours`. */
static void expect(hats_buffer *ours, const uint8_t *theirs, size_t size) {
    CU_ASSERT(hats_bytes_equal(hats_buffer_bytes(ours), (hats_bytes){theirs, size}));
    hats_buffer_free(ours);
}

static void compare_number(uint64_t value) {
    hats_buffer ours = {0};
    uint8_t head[LONGEST_HEAD];
    hats_cbor_uint(&ours, value);
    expect(&ours, head, cbor_encode_uint(value, head, sizeof head));
    hats_cbor_tag(&ours, value);
    expect(&ours, head, cbor_encode_tag(value, head, sizeof head));
    hats_cbor_array(&ours, (size_t)value);
    expect(&ours, head, cbor_encode_array_start((size_t)value, head, sizeof head));
    hats_cbor_map(&ours, (size_t)value);
    expect(&ours, head, cbor_encode_map_start((size_t)value, head, sizeof head));
    if (value <= INT64_MAX) {
        hats_cbor_int(&ours, (int64_t)value);
        expect(&ours, head, cbor_encode_uint(value, head, sizeof head));
        hats_cbor_int(&ours, -1 - (int64_t)value);
        expect(&ours, head, cbor_encode_negint(value, head, sizeof head));
    }
}

static void numbers_agree_at_every_change_of_length(void) {
    for (uint64_t value = 0; value < 300; value++) {
        compare_number(value);
    }
    for (uint32_t bit = 0; bit < 64; bit++) {
        compare_number(UINT64_C(1) << bit);
        compare_number(UINT64_MAX >> bit);
        compare_number(UINT64_C(0xfedcba9876543210) >> bit);
    }
}

static void strings_and_simple_values_agree(void) {
    hats_buffer ours = {0};
    uint8_t theirs[LONGEST_HEAD + 300];
    uint8_t contents[300];
    memset(contents, 'a', sizeof contents);
    for (size_t size = 0; size <= sizeof contents; size++) {
        memset(theirs, 'a', sizeof theirs);
        hats_cbor_bytes(&ours, contents, size);
        expect(&ours, theirs, cbor_encode_bytestring_start(size, theirs, LONGEST_HEAD) + size);
        hats_cbor_sized_text(&ours, (hats_bytes){contents, size});
        expect(&ours, theirs, cbor_encode_string_start(size, theirs, LONGEST_HEAD) + size);
    }
    hats_cbor_bool(&ours, false);
    expect(&ours, theirs, cbor_encode_bool(false, theirs, LONGEST_HEAD));
    hats_cbor_bool(&ours, true);
    expect(&ours, theirs, cbor_encode_bool(true, theirs, LONGEST_HEAD));
    hats_cbor_text(&ours, NULL);
    expect(&ours, theirs, cbor_encode_null(theirs, LONGEST_HEAD));
}

TEST_MAIN(TEST(numbers_agree_at_every_change_of_length), TEST(strings_and_simple_values_agree))
