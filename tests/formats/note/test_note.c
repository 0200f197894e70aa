#include "base/file.h"
#include "base/hex.h"
#include "harness.h"
#include "note/checkpoint.h"
#include "note/signature.h"
#include "json/access.h"

#include <stdio.h>

#define ROOT "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
#define TEXT "example.com/log\n7\n" ROOT "\n"
#define LINE HATS_NOTE_LINE_START "someone AAAAAAA=\n"

/* The key of a vector that a line belongs to. Keys of other types than ours are unknown. */
static bool find_key(const json_t *vector, const hats_note_line *line, hats_note_key *key) {
    const json_t *keys = json_object_get(vector, "vkeys");
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const hats_bytes text = hats_string_bytes(json_array_get(keys, i));
        hats_error error;
        if ((hats_note_key_parse(text, HATS_NOTE_LOG_KEY, key, &error) ||
             hats_note_key_parse(text, HATS_NOTE_WITNESS_KEY, key, &error)) &&
            hats_note_line_is_of(line, key)) {
            return true;
        }
    }
    return false;
}

static void check_line(const json_t *vector, const hats_signed_note *note,
                       const hats_note_line *line, const json_t *expected) {
    char id[2 * HATS_NOTE_ID_SIZE + 1];
    hats_hex_encode(line->id, sizeof line->id, id);
    CU_ASSERT(hats_member_is(expected, "key_id", id));
    CU_ASSERT(hats_bytes_is(line->name, hats_member_text(expected, "name")));
    hats_note_key key;
    const bool is_known = find_key(vector, line, &key);
    CU_ASSERT_EQUAL(!is_known, hats_member_is(expected, "verdict", "unknown key") ||
                                   hats_member_number(expected, "type") == 6);
    if (!is_known) {
        return;
    }
    hats_note_signature signature;
    hats_error error;
    REQUIRE(hats_note_verify(note, &key, &signature, &error));
    const bool is_valid = hats_member_is(expected, "verdict", "valid");
    CU_ASSERT_EQUAL(signature.verdict, is_valid ? HATS_NOTE_VALID : HATS_NOTE_INVALID);
    if (is_valid && key.type == HATS_NOTE_WITNESS_KEY) {
        CU_ASSERT_EQUAL((int64_t)signature.time, hats_member_number(expected, "time"));
    }
}

static void test_real_checkpoints(void) {
    const char *path = hats_test_vector("witness/expected.json");
    if (path == NULL) {
        return;
    }
    json_t *vectors = json_load_file(path, 0, NULL);
    REQUIRE(json_array_size(vectors) > 0);
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        const json_t *expected = json_object_get(vector, "signatures");
        char name[256];
        snprintf(name, sizeof name, "witness/%s", hats_member_text(vector, "file"));
        hats_buffer file = {0};
        hats_signed_note note;
        hats_note_checkpoint checkpoint;
        hats_error error;
        REQUIRE(hats_file_read(hats_test_vector(name), HATS_NOTE_MAX_SIZE, &file, &error));
        REQUIRE(hats_note_checkpoint_read(hats_buffer_bytes(&file), &note, &checkpoint, &error));
        CU_ASSERT_EQUAL(checkpoint.has_extensions, strstr(name, "extension") != NULL);
        size_t count = 0;
        hats_bytes rest = note.lines;
        for (hats_note_line line; hats_note_take_line(&rest, &line); count++) {
            check_line(vector, &note, &line, json_array_get(expected, count));
        }
        CU_ASSERT_EQUAL(count, json_array_size(expected));
        hats_buffer_free(&file);
    }
    json_decref(vectors);
}

static hats_note_signature judge(const hats_buffer *bytes, const hats_note_key *key) {
    hats_signed_note note;
    hats_note_signature signature = {0};
    hats_error error;
    if (hats_note_split(hats_buffer_bytes(bytes), &note, &error)) {
        REQUIRE(hats_note_verify(&note, key, &signature, &error));
    }
    return signature;
}

static hats_note_key make_key(hats_note_key_type type, hats_ed25519_key *secret) {
    static const uint8_t seed[HATS_ED25519_KEY_SIZE] = {1};
    hats_note_key key;
    hats_error error;
    REQUIRE(hats_ed25519_of_seed(secret, seed, &error));
    REQUIRE(hats_note_key_make(hats_bytes_of("w"), type, secret->public_key, &key, &error));
    return key;
}

static void test_no_changed_byte_passes(void) {
    static const hats_note_key_type types[] = {HATS_NOTE_LOG_KEY, HATS_NOTE_WITNESS_KEY};
    for (size_t t = 0; t < HATS_COUNT(types); t++) {
        hats_ed25519_key secret = {0};
        const hats_note_key key = make_key(types[t], &secret);
        hats_buffer note = {0};
        hats_error error;
        hats_buffer_append_text(&note, TEXT "\n");
        REQUIRE(hats_note_sign(&note, hats_bytes_of(TEXT), &key, &secret, 1000, &error));
        CU_ASSERT_EQUAL(judge(&note, &key).verdict, HATS_NOTE_VALID);
        for (size_t i = 0; i < note.size; i++) {
            note.data[i] ^= 1;
            CU_ASSERT_NOT_EQUAL(judge(&note, &key).verdict, HATS_NOTE_VALID);
            note.data[i] ^= 1;
        }
        hats_buffer_free(&note);
        hats_ed25519_free(&secret);
    }
}

static void test_the_earliest_line_counts_and_a_wrong_one_sinks_all(void) {
    hats_ed25519_key secret = {0};
    const hats_note_key key = make_key(HATS_NOTE_WITNESS_KEY, &secret);
    hats_buffer note = {0};
    hats_error error;
    hats_buffer_append_text(&note, TEXT "\n" LINE);
    CU_ASSERT_EQUAL(judge(&note, &key).verdict, HATS_NOTE_UNSIGNED);
    static const uint64_t times[] = {30, 10, INT64_MAX};
    for (size_t i = 0; i < HATS_COUNT(times); i++) {
        REQUIRE(hats_note_sign(&note, hats_bytes_of(TEXT), &key, &secret, times[i], &error));
    }
    CU_ASSERT_EQUAL(judge(&note, &key).time, 10);
    REQUIRE(hats_note_sign(&note, hats_bytes_of(TEXT), &key, &secret, UINT64_MAX, &error));
    CU_ASSERT_EQUAL(judge(&note, &key).verdict, HATS_NOTE_INVALID);
    hats_buffer_free(&note);
    hats_ed25519_free(&secret);
}

static bool is_read(hats_bytes bytes) {
    hats_signed_note note;
    hats_note_checkpoint checkpoint;
    hats_error error;
    return hats_note_checkpoint_read(bytes, &note, &checkpoint, &error);
}

static void test_malformed_notes(void) {
    static const char *const malformed[] = {
        "",
        TEXT,
        TEXT "\n",
        TEXT LINE,
        TEXT "\n\n" LINE,
        TEXT "\n" LINE "\n",
        TEXT "\n" LINE "x",
        TEXT "\n- someone AAAAAAA=\n",
        TEXT "\n" HATS_NOTE_LINE_START "someone AAAAAA==\n",
        TEXT "\n" HATS_NOTE_LINE_START "someone AAAAAAAA=\n",
        TEXT "\n" HATS_NOTE_LINE_START "someone AAA=AAAA\n",
        TEXT "\n" HATS_NOTE_LINE_START "some+one AAAAAAA=\n",
        TEXT "\n" HATS_NOTE_LINE_START "no\xc2\xa0one AAAAAAA=\n",
        "\n7\n" ROOT "\n\n" LINE,
        "log\r\n7\n" ROOT "\n\n" LINE,
        "l\tog\n7\n" ROOT "\n\n" LINE,
        "l\xffog\n7\n" ROOT "\n\n" LINE,
        "log\n7 \n" ROOT "\n\n" LINE,
        "log\n07\n" ROOT "\n\n" LINE,
        "log\n9223372036854775808\n" ROOT "\n\n" LINE,
        "log\n7\nAAAA\n\n" LINE,
    };
    for (size_t i = 0; i < HATS_COUNT(malformed); i++) {
        CU_ASSERT_FALSE(is_read(hats_bytes_of(malformed[i])));
    }
    hats_buffer note = {0};
    hats_buffer_append_text(&note, TEXT "\n");
    for (size_t count = 1; count <= HATS_NOTE_MAX_LINES + 1; count++) {
        hats_buffer_append_text(&note, LINE);
        CU_ASSERT_EQUAL(is_read(hats_buffer_bytes(&note)), count <= HATS_NOTE_MAX_LINES);
    }
    hats_buffer_free(&note);
}

static void test_checkpoints_as_people_save_them(void) {
    static const char *const saved[] = {
        TEXT,
        TEXT "\n" LINE,
        "example.com/log\n7\n" ROOT,
        "example.com/log \n7 \n" ROOT " \n \n" LINE,
        "\xef\xbb\xbf"
        "example.com/log\r\n7\r\n" ROOT "\r\n\r\n" LINE,
    };
    hats_note_checkpoint checkpoint;
    hats_error error;
    for (size_t i = 0; i < HATS_COUNT(saved); i++) {
        REQUIRE(hats_note_checkpoint_parse(hats_bytes_of(saved[i]), &checkpoint, &error));
        CU_ASSERT(hats_bytes_is(checkpoint.origin, "example.com/log"));
        CU_ASSERT(checkpoint.size == 7 && checkpoint.root[31] == 31 && !checkpoint.has_extensions);
    }
    REQUIRE(!hats_note_checkpoint_parse(hats_bytes_of("\xff\xfe"), &checkpoint, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "UTF-16"));
}

static void test_verifier_keys(void) {
    hats_ed25519_key secret = {0};
    const hats_note_key key = make_key(HATS_NOTE_WITNESS_KEY, &secret);
    hats_buffer text = {0};
    hats_note_key read;
    hats_error error;
    hats_note_key_append(&text, &key);
    REQUIRE(hats_note_key_parse(hats_buffer_bytes(&text), key.type, &read, &error));
    CU_ASSERT_FALSE(
        hats_note_key_parse(hats_buffer_bytes(&text), HATS_NOTE_LOG_KEY, &read, &error));
    for (size_t i = 0; i < text.size; i++) {
        text.data[i] ^= 1;
        CU_ASSERT_FALSE(hats_note_key_parse(hats_buffer_bytes(&text), key.type, &read, &error));
        CU_ASSERT_FALSE(hats_note_key_parse((hats_bytes){text.data, i}, key.type, &read, &error));
        text.data[i] ^= 1;
    }
    char saved[128];
    snprintf(saved, sizeof saved, "\xef\xbb\xbf%s\r\n", hats_buffer_text(&text));
    CU_ASSERT(hats_note_key_parse(hats_bytes_of(saved), key.type, &read, &error));
    hats_buffer_free(&text);
    hats_ed25519_free(&secret);
}

TEST_MAIN(TEST(test_real_checkpoints), TEST(test_no_changed_byte_passes),
          TEST(test_the_earliest_line_counts_and_a_wrong_one_sinks_all), TEST(test_malformed_notes),
          TEST(test_checkpoints_as_people_save_them), TEST(test_verifier_keys))
