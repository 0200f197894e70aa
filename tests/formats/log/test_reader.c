#include "harness.h"

#include "log/reader.h"
#include "log/seed.h"

#include <inttypes.h>
#include <stdlib.h>

static const uint8_t seed[HATS_LOG_SEED_SIZE] = {1, 2, 3};

/* "line:text|" for each entry, then "!line" for an unfinished one; or the error. */
static void expect_entries(hats_bytes log, bool may_grow, const char *expected) {
    hats_buffer seen = {0};
    hats_error error = {0};
    hats_log_reader *reader = hats_log_open(
        &(hats_log_options){
            .source = hats_source_of_bytes(&log), .name = "x", .may_grow = may_grow},
        &error);
    hats_log_chunk chunk;
    while (reader != NULL && hats_log_read(reader, 1, &chunk, &error) && chunk.count > 0) {
        hats_buffer_printf(&seen, "%" PRIu64 ":%.*s|", chunk.entries->line,
                           (int)chunk.entries->size, (const char *)chunk.entries->data);
    }
    if (reader != NULL && hats_log_totals_of(reader).unfinished_line != 0) {
        hats_buffer_printf(&seen, "!%" PRIu64, hats_log_totals_of(reader).unfinished_line);
    }
    if (reader == NULL) {
        CU_ASSERT(expected[0] != '\0' && strstr(error.message, expected) != NULL);
    } else {
        CU_ASSERT_STRING_EQUAL(hats_buffer_text(&seen), expected);
    }
    hats_log_close(reader);
    hats_buffer_free(&seen);
}

static void lines_are_split_as_the_format_says(void) {
    expect_entries(hats_bytes_of(""), false, "");
    expect_entries(hats_bytes_of("\xef\xbb\xbfg\r\n\r\n\n \nb\r\r\nc\rd\r"), false,
                   "1:g|4: |5:b\r|6:c\rd|");
    expect_entries(hats_bytes_of("g\n\xef\xbb\xbfh\n"), false, "1:g|2:\xef\xbb\xbfh|");
}

static void a_half_written_line_waits(void) {
    expect_entries(hats_bytes_of("a\nb"), true, "1:a|!2");
    expect_entries(hats_bytes_of("a\n{\"b\":1"), true, "1:a|!2");
    expect_entries(hats_bytes_of("a\n[1]"), true, "1:a|!2");
    expect_entries(hats_bytes_of("a\n{\"b\":1}"), true, "1:a|2:{\"b\":1}|");
    expect_entries(hats_bytes_of("a\nb"), false, "1:a|2:b|");
}

static void other_encodings_are_named(void) {
    expect_entries((hats_bytes){(const uint8_t *)"\xff\xfeg\0\n\0", 6}, false, "UTF-16");
    expect_entries((hats_bytes){(const uint8_t *)"l\0o\0g\0\n\0", 8}, false, "UTF-16");
    expect_entries(hats_bytes_of("\x28\xb5\x2f\xfd...."), false, "Zstandard");
    expect_entries(hats_bytes_of("\xfd\x37zXZ...."), false, "compressed with xz");
    expect_entries(hats_bytes_of("\x1f\x8b\x08...."), false, "gzip");
}

static bool count_piece(void *total, const hats_log_entry *entry, hats_bytes piece,
                        hats_error *error) {
    (void)error;
    CU_ASSERT_EQUAL(entry->size, *(uint64_t *)total);
    *(uint64_t *)total += piece.size;
    return true;
}

/* Lines of carriage returns, whose ends fall on either side of the reader's limits. */
static void long_lines_have_the_same_digests(void) {
    for (size_t n = 0; n < 12; n++) {
        const size_t size = (n < 4 ? 1 : 3) * (size_t)HATS_LOG_MAX_KEPT - (n < 4 ? 1 : 9) + n;
        uint8_t *text = malloc(size + 7);
        REQUIRE(text != NULL);
        memset(text, '\r', size + 7);
        text[0] = text[size + 4] = 'a';
        text[1] = text[size + 3] = text[size + 6] = '\n';
        uint8_t salt[HATS_LOG_SALT_SIZE], expected[HATS_HASH_SIZE];
        hats_keccak sponge;
        hats_log_salt(seed, 1, salt);
        hats_log_digest_start(&sponge, salt);
        hats_keccak_absorb(&sponge, text + 2, size);
        hats_sha3_256_final(&sponge, expected);

        hats_bytes log = {text, size + 7};
        uint64_t given = 0;
        hats_error error;
        hats_log_reader *reader =
            hats_log_open(&(hats_log_options){hats_source_of_bytes(&log), "x", HATS_CPU_PORTABLE, 2,
                                              seed, false, count_piece, &given},
                          &error);
        hats_log_chunk chunk;
        REQUIRE(reader != NULL && hats_log_read(reader, 1, &chunk, &error));
        REQUIRE(hats_log_read(reader, 1, &chunk, &error) && chunk.entries->size == size);
        CU_ASSERT(memcmp(chunk.digests, expected, sizeof expected) == 0);
        CU_ASSERT_EQUAL(chunk.entries->data == NULL, size > HATS_LOG_MAX_KEPT);
        CU_ASSERT_EQUAL(given, size > HATS_LOG_MAX_KEPT ? size : 0);
        REQUIRE(hats_log_read(reader, 1, &chunk, &error) && chunk.count == 1);
        CU_ASSERT(chunk.entries->line == 3 && chunk.entries->size == 1);
        hats_log_close(reader);
        free(text);
    }
}

static void a_seed_file_shows_damage(void) {
    const uint8_t id[HATS_UUID_SIZE] = {7};
    hats_buffer file = {0};
    hats_log_seed_format(&file, seed, id);
    hats_log_seed read;
    hats_error error;
    hats_bytes rest = hats_buffer_bytes(&file);
    REQUIRE(hats_log_seed_read(hats_source_of_bytes(&rest), "x", &read, &error));
    CU_ASSERT(memcmp(read.bytes, seed, sizeof seed) == 0 && hats_log_seed_fits(&read, id));
    CU_ASSERT(!hats_log_seed_fits(&read, (const uint8_t[HATS_UUID_SIZE]){8}));
    char *digit = strstr((char *)file.data, "010203");
    REQUIRE(digit != NULL);
    *digit = '1';
    rest = hats_buffer_bytes(&file);
    CU_ASSERT(!hats_log_seed_read(hats_source_of_bytes(&rest), "x", &read, &error));
    CU_ASSERT(strstr(error.message, "damaged") != NULL);
    hats_buffer_free(&file);
}

TEST_MAIN(TEST(lines_are_split_as_the_format_says), TEST(a_half_written_line_waits),
          TEST(other_encodings_are_named), TEST(long_lines_have_the_same_digests),
          TEST(a_seed_file_shows_damage))
