#include "base/base64.h"
#include "base/hex.h"
#include "tools/journal/envelope.h"
#include "workload.h"

typedef struct {
    int64_t a;
    hats_bytes b;
    hats_shape_list c;
} sample;

static const hats_shape sample_shape[] = {
    {"a", offsetof(sample, a), HATS_SHAPE_TIME, false, NULL},
    {"b", offsetof(sample, b), HATS_SHAPE_TEXT, true, NULL},
    {"cc", offsetof(sample, c), HATS_SHAPE_LIST, false, &hats_count_item},
    {0},
};

static hats_bytes from_hex(const char *hex) {
    static uint8_t bytes[256];
    REQUIRE(hats_hex_decode(hats_bytes_of(hex), bytes, strlen(hex) / 2));
    return (hats_bytes){bytes, strlen(hex) / 2};
}

static void check_order(const hats_shape *table) {
    for (const hats_shape *member = table; member->name != NULL; member++) {
        if (member[1].name != NULL) {
            const size_t size = strlen(member->name), next = strlen(member[1].name);
            CU_ASSERT(size < next || (size == next && strcmp(member->name, member[1].name) < 0));
        }
        if (member->type == HATS_SHAPE_LIST && member->inner->type == HATS_SHAPE_MAP) {
            check_order(member->inner->inner);
        }
    }
}

static void test_members_stand_in_deterministic_order(void) {
    for (size_t kind = 0; kind < HATS_ENTRY_KINDS; kind++) {
        check_order(hats_journal_entry_kinds[kind].details);
    }
}

static void test_what_is_read_is_written_the_same(void) {
    static const char *const accepted[] = {"a2616101626363"
                                           "80",
                                           "a3616120616261786263638200"
                                           "1818",
                                           "a261613b7fffffffffffffff626363811b7fffffffffffffff"};
    for (size_t i = 0; i < HATS_COUNT(accepted); i++) {
        sample value;
        hats_error error;
        hats_buffer again = {0};
        REQUIRE(hats_shape_read(from_hex(accepted[i]), sample_shape, &value, &error));
        hats_shape_write(&again, sample_shape, &value);
        CU_ASSERT(hats_bytes_equal(hats_buffer_bytes(&again), from_hex(accepted[i])));
        hats_buffer_free(&again);
    }
}

static void test_other_encodings_are_refused(void) {
    static const char *const refused[] = {
        "a26161180162636380",               /* a longer integer */
        "b80261610162636380",               /* a longer map head */
        "a27801610162636380",               /* a longer name */
        "a26161016263639800",               /* a longer array head */
        "bf61610162636380ff",               /* an open map */
        "a26161016263639fff",               /* an open array */
        "a361610161627f6178ff62636380",     /* text in pieces */
        "a262636380616101",                 /* another order */
        "a361610161610162636380",           /* a repeat */
        "a36161016162f662636380",           /* null for absent */
        "a26161f93c0062636380",             /* a float */
        "a26161c2410162636380",             /* a big number */
        "a26161016263638000",               /* a byte too many */
        "a1616101",                         /* a member too few */
        "a36161016263638062646400",         /* an unknown member */
        "a3616101616261ff62636380",         /* not UTF-8 */
        "a36161016162610062636380",         /* a NUL */
        "a26161016263638120",               /* a negative count */
        "a261611b800000000000000062636380", /* past 63 bits */
        "a361610161627bffffffffffffffff",   /* lengths past the end */
        "a361610161627affffffff",
        "a26161016263639affffffff",
    };
    for (size_t i = 0; i < HATS_COUNT(refused); i++) {
        sample value;
        hats_error error;
        CU_ASSERT(!hats_shape_read(from_hex(refused[i]), sample_shape, &value, &error));
    }
}

static bool is_envelope(const char *start) {
    static const uint8_t signature[HATS_ED25519_SIGNATURE_SIZE] = {0};
    hats_buffer input = {0};
    const hats_bytes head = from_hex(start);
    hats_buffer_append(&input, head.data, head.size);
    hats_buffer_append(&input, signature, sizeof signature);
    hats_journal_envelope envelope;
    hats_error error;
    const bool ok = hats_journal_envelope_read(hats_buffer_bytes(&input), &envelope, &error);
    hats_buffer_free(&input);
    return ok;
}

/* The signature covers none of these, so each would be a second form of one signed entry. */
static void test_an_envelope_has_one_form(void) {
    CU_ASSERT(is_envelope("d28443a10127a041005840"));
    CU_ASSERT(!is_envelope("8443a10127a041005840"));
    CU_ASSERT(!is_envelope("d28443a10127a1044041005840"));
    CU_ASSERT(!is_envelope("d28443a10127a05801005840"));
    CU_ASSERT(!is_envelope("d28443a10127a04100590040"));
    CU_ASSERT(!is_envelope("d28443a10127a04100584000"));
}

static void test_base64_has_one_spelling(void) {
    uint8_t out[8];
    CU_ASSERT(hats_base64_decode(hats_bytes_of("Zm9vYg=="), out, 4) && memcmp(out, "foob", 4) == 0);
    CU_ASSERT(hats_base64_size(hats_bytes_of("Zm9vYg==")) == 4);
    static const char *const refused[] = {"Zm9vYh==", "Zm9vYg",   "Zm9vYg==\n",
                                          "Zm9vYgA=", "Zm9 Yg==", "    Yg=="};
    for (size_t i = 0; i < HATS_COUNT(refused); i++) {
        CU_ASSERT(!hats_base64_decode(hats_bytes_of(refused[i]), out, 4));
    }
}

TEST_MAIN(TEST(test_members_stand_in_deterministic_order),
          TEST(test_what_is_read_is_written_the_same), TEST(test_other_encodings_are_refused),
          TEST(test_an_envelope_has_one_form), TEST(test_base64_has_one_spelling))
