#include "harness.h"

#include "base/cores.h"
#include "base/directory.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/hex.h"
#include "base/scratch.h"
#include "base/suggest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void hex_accepts_exactly_the_digits_at_every_position(void) {
    enum {
        SIZE = 97
    };
    for (uint32_t cap = HATS_CPU_PORTABLE; cap <= HATS_CPU_AVX512; cap++) {
        size_t wrong = 0;
        for (size_t at = 0; at < 2 * SIZE; at++) {
            for (uint32_t c = 1; c < 256; c++) {
                uint8_t text[2 * SIZE], out[SIZE];
                memset(text, '0', sizeof text);
                text[at] = (uint8_t)c;
                const char *digit = strchr("0123456789abcdef", hats_ascii_lower((uint8_t)c));
                const bool ok = hats_hex_decode_on(hats_cpu_at_most(cap),
                                                   (hats_bytes){text, sizeof text}, out, SIZE);
                const char alone[] = {(char)c, '\0'};
                wrong += ok != (digit != NULL) ||
                         (ok && out[at / 2] != strtoul(alone, NULL, 16) << (at % 2 ? 0 : 4));
            }
        }
        CU_ASSERT_EQUAL(wrong, 0);
    }
    uint8_t out[1];
    CU_ASSERT_FALSE(hats_hex_decode(hats_bytes_of("abc"), out, 1));
}

static void escaping_shows_what_could_act_on_a_terminal(void) {
    hats_buffer out = {0};
    hats_escape_terminal(&out, hats_bytes_of("a\033[2J\n\xc2\x9b\xe2\x80\x8f\xff\xc3\xa9"));
    CU_ASSERT_STRING_EQUAL(hats_buffer_text(&out),
                           "a\\u{1b}[2J\\u{a}\\u{9b}\\u{200f}\\xff\xc3\xa9");
    hats_buffer_free(&out);
}

static void suggestions_are_near_or_absent(void) {
    const char *const typed[][2] = {{"trsut", "trust"},
                                    {"ALLOW_UNSEALED", "allow-unsealed"},
                                    {"iter", "iterations"},
                                    {"zebra", ""}};
    for (size_t i = 0; i < HATS_COUNT(typed); i++) {
        hats_suggestion suggestion = {.typed = typed[i][0]};
        hats_suggestion_offer(&suggestion, "trust");
        hats_suggestion_offer(&suggestion, "allow-unsealed");
        hats_suggestion_offer(&suggestion, "iterations");
        CU_ASSERT_STRING_EQUAL(suggestion.nearest != NULL ? suggestion.nearest : "", typed[i][1]);
    }
}

static void put(const char *path, const char *text) {
    hats_error error;
    REQUIRE(hats_file_write(path, hats_bytes_of(text), 0600, HATS_REPLACE_EXISTING, &error));
}

static void enter_scratch(char *name) {
    REQUIRE(mkdtemp(name) != NULL && chdir(name) == 0);
}

static void remove_all(const char *const *paths) {
    for (; *paths != NULL; paths++) {
        CU_ASSERT_EQUAL(remove(*paths), 0);
    }
}

static void an_existing_file_is_kept_and_nothing_is_left_behind(void) {
    char scratch[] = "/tmp/hats-test-XXXXXX";
    enter_scratch(scratch);
    hats_error error;
    hats_buffer text = {0};
    put("key", "old");
    CU_ASSERT_FALSE(hats_file_write("key", hats_bytes_of("new"), 0600, HATS_KEEP_EXISTING, &error));
    CU_ASSERT(hats_file_read("key", 3, &text, &error) &&
              hats_bytes_is(hats_buffer_bytes(&text), "old"));
    CU_ASSERT_FALSE(hats_file_read("key", 2, &text, &error));
    hats_buffer_free(&text);
    remove_all((const char *const[]){"key", scratch, NULL}); /* the directory is empty by then */
}

static void a_listing_is_sorted_by_bytes_and_empty_after_a_failure(void) {
    char scratch[] = "/tmp/hats-test-XXXXXX";
    enter_scratch(scratch);
    put("a", "");
    put(".hidden", "");
    put("B", "");
    hats_directory_list files;
    REQUIRE(hats_list_directory(".", &files) && files.count == 3);
    CU_ASSERT_STRING_EQUAL(files.entries[0]->d_name, ".hidden");
    CU_ASSERT_STRING_EQUAL(files.entries[1]->d_name, "B");
    CU_ASSERT_STRING_EQUAL(files.entries[2]->d_name, "a");
    hats_directory_list_free(&files);
    files.count = 1;
    CU_ASSERT(!hats_list_directory("a", &files) && errno == ENOTDIR && files.count == 0);
    hats_directory_list_free(&files);
    remove_all((const char *const[]){"a", ".hidden", "B", scratch, NULL});
}

static void the_tightest_cgroup_quota_counts(void) {
    char scratch[] = "/tmp/hats-test-XXXXXX";
    enter_scratch(scratch);
    REQUIRE(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && mkdir("cpu", 0700) == 0);
    put("member", "0::/a/b\n");
    put("a/b/cpu.max", "max 100000\n");
    CU_ASSERT_EQUAL(hats_cgroup_cores("member", "."), UINT32_MAX);
    put("a/cpu.max", "250000 100000\n");
    CU_ASSERT_EQUAL(hats_cgroup_cores("member", "."), 3);
    put("member", "5:cpuset:/\n4:cpu,cpuacct:/\n");
    put("cpu/cpu.cfs_quota_us", "50000\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    CU_ASSERT_EQUAL(hats_cgroup_cores("member", "."), 1);
    remove_all((const char *const[]){"member", "a/b/cpu.max", "a/b", "a/cpu.max", "a",
                                     "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us", "cpu",
                                     scratch, NULL});
}

static void only_an_abandoned_scratch_directory_is_swept(void) {
    char parent[] = "/tmp/hats-test-XXXXXX";
    hats_scratch_directory live = {0}, abandoned = {0}, next = {0};
    hats_error error;
    REQUIRE(mkdtemp(parent) != NULL && chdir(parent) == 0 && setenv("TMPDIR", parent, 1) == 0);
    REQUIRE(mkdir("hats-other", 0700) == 0);
    put("hats-other/kept", "");
    REQUIRE(hats_scratch_directory_make(&live, &error) && mkdirat(live.lock, "a", 0700) == 0);
    REQUIRE(hats_scratch_directory_make(&abandoned, &error) &&
            mkdirat(abandoned.lock, "a", 0700) == 0 &&
            symlinkat("../../hats-other", abandoned.lock, "a/link") == 0);
    close(abandoned.lock);
    REQUIRE(hats_scratch_directory_make(&next, &error));
    CU_ASSERT(access(abandoned.path, F_OK) != 0 && faccessat(live.lock, "a", F_OK, 0) == 0);
    hats_scratch_directory_remove(&live);
    hats_scratch_directory_remove(&next);
    remove_all((const char *const[]){"hats-other/kept", "hats-other", parent, NULL});
    CU_ASSERT(!hats_scratch_directory_make(&next, &error) && strstr(error.message, "set TMPDIR"));
    unsetenv("TMPDIR");
}

TEST_MAIN(TEST(hex_accepts_exactly_the_digits_at_every_position),
          TEST(escaping_shows_what_could_act_on_a_terminal), TEST(suggestions_are_near_or_absent),
          TEST(an_existing_file_is_kept_and_nothing_is_left_behind),
          TEST(a_listing_is_sorted_by_bytes_and_empty_after_a_failure),
          TEST(the_tightest_cgroup_quota_counts),
          TEST(only_an_abandoned_scratch_directory_is_swept))
