/* The public interface, and what it does when each allocation fails in turn. */
#include "harness.h"

#include "base/file.h"

#include <hats/producer.h>

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char log_text[] = "\xef\xbb\xbf{\"action_type\":\"A\",\"timestamp\":1778853600}\r\n"
                               "\n"
                               "nul\0nul\n"
                               "last\n";
static hats_producer_error error;
static hats_secret_key *key;
static char directory[] = "/tmp/hats-test-XXXXXX";

/* The link wraps these for the project's own code. Allocation number `failing` fails. */
static size_t allocations;
static size_t failing;

#define WRAP(name, parameters, arguments)                                                \
    void *__real_##name parameters;                                                      \
    void *__wrap_##name parameters;                                                      \
    void *__wrap_##name parameters {                                                     \
        return failing > 0 && ++allocations == failing ? NULL : __real_##name arguments; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(strdup, (const char *text), (text))

/* Removes every file, and says how many there were. */
static size_t clear_directory(void) {
    DIR *listing = opendir(".");
    REQUIRE(listing != NULL);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        count += unlink(entry->d_name) == 0;
    }
    closedir(listing);
    return count;
}

static void clean_up(void) {
    hats_producer_key_close(key);
    (void)rmdir(directory);
}

static void set_up(void) {
    if (key == NULL) {
        key = hats_producer_key_open(hats_test_source("tests/tools/seal/data/encrypted.key"),
                                     "caf\xc3\xa9 au lait", &error);
        REQUIRE(key != NULL);
        REQUIRE(mkdtemp(directory) != NULL && chdir(directory) == 0 && atexit(clean_up) == 0);
    }
}

static void write_log(size_t size) {
    hats_error cause;
    REQUIRE(hats_file_write("log", (hats_bytes){(const uint8_t *)log_text, size}, 0600,
                            HATS_REPLACE_EXISTING, &cause));
}

static hats_producer_options options_with(uint32_t flags) {
    return (hats_producer_options){.size = sizeof(hats_producer_options),
                                   .flags = flags,
                                   .key = key,
                                   .jobs = 1,
                                   .tenant = (flags & HATS_PRODUCER_APPEND) != 0 ? NULL : "acme"};
}

static bool seal_log(uint32_t flags, hats_producer_summary *summary) {
    const hats_producer_options options = options_with(flags);
    const int fd = open("log", O_RDONLY);
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    const bool ok = producer != NULL && hats_producer_add_log(producer, fd, "log", false, &error) &&
                    hats_producer_seal(producer, summary, &error);
    hats_producer_close(producer);
    close(fd);
    return ok;
}

static void add_and_seal(uint32_t flags, size_t start, size_t end) {
    const hats_producer_options options = options_with(flags);
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    REQUIRE(producer != NULL);
    CU_ASSERT(hats_producer_add(producer, NULL, 0, &error));
    CU_ASSERT(hats_producer_add(producer, log_text + start, end - start, &error));
    CU_ASSERT(hats_producer_seal(producer, NULL, &error));
    hats_producer_close(producer);
}

enum {
    BIG_LOG = 7 << 20 /* more than is read at once */
};

static void write_lines(int flags, char letter, size_t size) {
    char line[1024];
    memset(line, letter, sizeof line);
    line[sizeof line - 1] = '\n';
    const int fd = open("log", O_WRONLY | O_CREAT | flags, 0600);
    for (size_t done = 0; done < size; done += sizeof line) {
        REQUIRE(write(fd, line, sizeof line) == sizeof line);
    }
    close(fd);
}

typedef struct {
    size_t size;
    int flags;
    bool is_done;
} other_writer;

static void write_meanwhile(void *context, uint64_t done, uint64_t total) {
    other_writer *writer = context;
    if (!writer->is_done) {
        CU_ASSERT(done < total);
        write_lines(writer->flags, 'b', writer->size);
        writer->is_done = true;
    }
}

static bool seal_while(uint32_t flags, other_writer writer) {
    write_lines(O_TRUNC, 'a', BIG_LOG);
    hats_producer_options options = options_with(flags);
    options.progress = write_meanwhile;
    options.context = &writer;
    const int fd = open("log", O_RDONLY);
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    REQUIRE(producer != NULL);
    const bool ok = hats_producer_add_log(producer, fd, "log", false, &error) &&
                    hats_producer_seal(producer, NULL, &error);
    hats_producer_close(producer);
    close(fd);
    return ok;
}

static void expect_rewriting_to_be_refused(uint32_t flags) {
    static const other_writer writers[] = {{.flags = O_TRUNC, .size = 0},
                                           {.flags = O_TRUNC, .size = BIG_LOG},
                                           {.flags = O_TRUNC, .size = BIG_LOG + 4096},
                                           {.flags = 0, .size = 1024}};
    for (size_t i = 0; i < HATS_COUNT(writers); i++) {
        CU_ASSERT(!seal_while(flags, writers[i]));
        CU_ASSERT(error.kind == HATS_PRODUCER_ERROR);
        CU_ASSERT(strstr(error.message, "truncated or rewritten") != NULL);
    }
}

static void a_log_may_grow_but_not_be_refilled_while_it_is_read(void) {
    set_up();
    expect_rewriting_to_be_refused(0);
    CU_ASSERT(access("bundle", F_OK) != 0);
    CU_ASSERT(seal_while(0, (other_writer){.flags = O_APPEND, .size = 4096}));
    expect_rewriting_to_be_refused(HATS_PRODUCER_APPEND);
    CU_ASSERT(clear_directory() == 2);
}

static void an_added_line_from_the_future_is_refused(void) {
    set_up();
    char line[64];
    const int size =
        snprintf(line, sizeof line, "{}\n{\"timestamp\":%lld}", (long long)time(NULL) + 3600);
    const hats_producer_options options = options_with(HATS_PRODUCER_PER_LINE);
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    REQUIRE(producer != NULL);
    CU_ASSERT(!hats_producer_add(producer, line, (size_t)size, &error));
    CU_ASSERT(strstr(error.message, "line 2 is dated") != NULL);
    CU_ASSERT(!hats_producer_seal(producer, NULL, &error));
    hats_producer_close(producer);
    CU_ASSERT(clear_directory() == 0);
}

static void added_lines_are_hashed_as_a_logs_are(void) {
    static const uint32_t kinds[] = {0, HATS_PRODUCER_SALTED,
                                     HATS_PRODUCER_SALTED | HATS_PRODUCER_PER_LINE};
    set_up();
    for (size_t i = 0; i < HATS_COUNT(kinds); i++) {
        const size_t last = sizeof log_text - sizeof "last\n";
        add_and_seal(kinds[i], 0, last);
        add_and_seal(HATS_PRODUCER_APPEND, last, last + strlen("last"));
        write_log(sizeof log_text - 1);
        hats_producer_summary summary = {.size = sizeof summary};
        CU_ASSERT(seal_log(HATS_PRODUCER_APPEND, &summary));
        CU_ASSERT(summary.entries == 3 && summary.entries_added == 0 && !summary.is_written);
        clear_directory();
    }
}

static bool is_refused(hats_producer_options options, const char *words) {
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    hats_producer_close(producer);
    return producer == NULL && error.kind == HATS_PRODUCER_ERROR &&
           strstr(error.message, words) != NULL;
}

static void misuse_is_refused(void) {
    set_up();
    hats_producer_options options = options_with(0);
    options.size = 0;
    CU_ASSERT(is_refused(options, "`size`"));
    CU_ASSERT(is_refused(options_with(1 << 20), "upgrade"));
    CU_ASSERT(is_refused((hats_producer_options){.size = sizeof options}, "no key"));
    CU_ASSERT(is_refused((hats_producer_options){.size = sizeof options, .key = key}, "tenant"));
    CU_ASSERT(is_refused(options_with(HATS_PRODUCER_APPEND | HATS_PRODUCER_SALTED), "header"));

    options = options_with(HATS_PRODUCER_SALTED);
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    REQUIRE(producer != NULL);
    CU_ASSERT(hats_producer_add(producer, "a", 1, &error));
    CU_ASSERT_FALSE(hats_producer_add_log(producer, -1, "log", false, &error));
    CU_ASSERT_FALSE(hats_producer_seal(producer, NULL, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "can only be closed"));
    hats_producer_close(producer);
    CU_ASSERT_EQUAL(clear_directory(), 0);
}

static void a_name_taken_meanwhile_is_not_overwritten(void) {
    set_up();
    const hats_producer_options options = options_with(HATS_PRODUCER_SALTED);
    hats_producer *producer = hats_producer_open("bundle", &options, &error);
    REQUIRE(producer != NULL);
    add_and_seal(0, 0, 1);
    CU_ASSERT_FALSE(hats_producer_seal(producer, NULL, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "already exists"));
    hats_producer_close(producer);
    CU_ASSERT_EQUAL(clear_directory(), 1);
}

/* Runs until no allocation is left to fail. Each failure must be a fault that changes nothing. */
static void fail_each_allocation(uint32_t flags, uint64_t entries) {
    hats_buffer before = {0};
    hats_error cause;
    const bool exists = hats_file_read("bundle", SIZE_MAX, &before, &cause);
    hats_producer_summary summary = {.size = sizeof summary};
    size_t turn = 1;
    for (;; turn++) {
        allocations = 0;
        failing = turn;
        const bool ok = seal_log(flags, &summary);
        failing = 0;
        if (ok || strstr(error.message, "whole and in place") != NULL) {
            REQUIRE(ok ? allocations < turn && summary.entries == entries : allocations == turn);
            break;
        }
        if (error.kind != HATS_PRODUCER_FAULT || strstr(error.message, "memory") == NULL) {
            hats_test_stop(__FILE__, __LINE__, error.message);
        }
        REQUIRE(allocations >= turn);
        hats_buffer after = {0};
        REQUIRE(hats_file_read("bundle", SIZE_MAX, &after, &cause) == exists);
        CU_ASSERT(hats_bytes_equal(hats_buffer_bytes(&before), hats_buffer_bytes(&after)));
        hats_buffer_free(&after);
    }
    CU_ASSERT(turn > 20);
    hats_buffer_free(&before);
}

static void every_allocation_may_fail(void) {
    set_up();
    const size_t last = sizeof log_text - sizeof "last\n";
    write_log(last - sizeof "nul\0nul");
    fail_each_allocation(HATS_PRODUCER_SALTED | HATS_PRODUCER_PER_LINE, 1);
    write_log(last);
    fail_each_allocation(HATS_PRODUCER_APPEND, 2);
    fail_each_allocation(HATS_PRODUCER_REPLACE | HATS_PRODUCER_SALTED, 2);
    CU_ASSERT_EQUAL(clear_directory(), 3);
}

TEST_MAIN(TEST(added_lines_are_hashed_as_a_logs_are), TEST(misuse_is_refused),
          TEST(a_name_taken_meanwhile_is_not_overwritten),
          TEST(a_log_may_grow_but_not_be_refilled_while_it_is_read),
          TEST(an_added_line_from_the_future_is_refused), TEST(every_allocation_may_fail))
