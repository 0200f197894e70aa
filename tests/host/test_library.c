/* libhats as a program uses it. */
#include "harness.h"

#include "base/file.h"

#include <hats/hats.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const int64_t at = 1778855400000;

static char *result_of(const hats_pipeline *pipeline, const hats_input *input,
                       hats_request request) {
    request.size = sizeof request;
    request.logical_time = at;
    hats_result *result = hats_run(pipeline, input, &request);
    char *json = hats_result_json(result);
    hats_result_free(result);
    REQUIRE(json != NULL);
    return json;
}

static void batches_threads_and_back_ends_never_show(void) {
    static const char *const bundles[] = {"valid",
                                          "valid-rotated",
                                          "valid-unsigned-field",
                                          "nodes-swapped",
                                          "tampered-rehashed",
                                          "node-misspelt",
                                          "seal-key-unknown",
                                          "digest-changed",
                                          "repeated-member"};
    static const char *const cpus[] = {"portable", "avx2", "avx512"};
    hats_problem problem;
    hats_pipeline *pipeline = hats_pipeline_load("default", &problem);
    REQUIRE(pipeline != NULL);
    for (size_t i = 0; i < HATS_COUNT(bundles); i++) {
        char path[128];
        snprintf(path, sizeof path, "tests/data/conformance/bundles/%s.json", bundles[i]);
        hats_input *input = hats_input_open(hats_test_source(path), &problem);
        REQUIRE(input != NULL);
        char *usual = result_of(pipeline, input, (hats_request){.jobs = 1});
        for (uint32_t way = 0; way < 9; way++) {
            char *other = result_of(pipeline, input,
                                    (hats_request){.jobs = 1 + way / 3,
                                                   .batch_size = 1 + way % 3,
                                                   .cpu = cpus[(way + i) % 3]});
            CU_ASSERT_STRING_EQUAL(other, usual);
            free(other);
        }
        free(usual);
        hats_input_close(input);
    }
    hats_pipeline_free(pipeline);
}

/* The run's status; if it passes, `*identity` is the JSON from its content hash to its signers. */
static uint32_t judge(const hats_pipeline *pipeline, const hats_input *input, char identity[1024]) {
    const hats_argument key = {"key", hats_test_source("examples/acme.pub.json")};
    char *json = result_of(pipeline, input,
                           (hats_request){.jobs = 1, .arguments = &key, .argument_count = 1});
    const bool passes = strncmp(json, "{\"status\":\"VERIFIED\"", 20) == 0;
    const char *start = strstr(json, "\"content_hash\"");
    const char *signers = strstr(json, "\"signers\"");
    REQUIRE(start != NULL && signers != NULL && signers > start);
    snprintf(identity, 1024, "%.*s", (int)((size_t)(signers - start) + strcspn(signers, "]")),
             start);
    free(json);
    return passes ? HATS_STATUS_VERIFIED : HATS_STATUS_FAILED;
}

static bool is_deep_in_hex(const hats_buffer *file, size_t at_byte) {
    enum {
        MARGIN = 70
    };
    return at_byte >= MARGIN &&
           strspn((const char *)file->data + at_byte - MARGIN, "0123456789abcdef") > MARGIN + 2;
}

/* HATS_EVERY_BYTE=1 tries all 255 changes to each byte of the structure, and 2,000 in the hex. */
static void no_changed_byte_passes_as_other_content(void) {
    const bool is_full = getenv("HATS_EVERY_BYTE") != NULL;
    hats_buffer file = {0};
    hats_error error;
    hats_problem problem;
    int fd = -1;
    REQUIRE(hats_file_read(hats_test_source("examples/bundle.json"), SIZE_MAX, &file, &error) &&
            hats_scratch_open(&fd, &error) &&
            pwrite(fd, file.data, file.size, 0) == (ssize_t)file.size);
    hats_pipeline *pipeline = hats_pipeline_load("default", &problem);
    hats_input *input = hats_input_adopt(fd, "bundle", &problem);
    char original[1024], identity[1024];
    REQUIRE(pipeline != NULL && input != NULL &&
            judge(pipeline, input, original) == HATS_STATUS_VERIFIED);

    hats_rng rng = {3};
    size_t tried = 0, passed = 0, unearned = 0;
    for (size_t at_byte = 0; at_byte < file.size; at_byte++) {
        const bool in_hex = is_deep_in_hex(&file, at_byte);
        const bool is_chosen =
            hats_rng_below(&rng, in_hex ? (is_full ? 80 : 2000) : (is_full ? 1 : 6)) == 0;
        for (uint32_t change = 0; is_chosen && change < (is_full && !in_hex ? 255U : 1U);
             change++) {
            const uint8_t *was = file.data + at_byte;
            const uint8_t other_digit = (uint8_t) "0123456789abcdef0123456789abcdef"
                [strcspn("0123456789abcdef", (const char[]){(char)*was, 0}) + 1 +
                 hats_rng_below(&rng, 15)];
            const uint8_t now =
                in_hex ? other_digit
                       : (uint8_t)(*was ^ (is_full ? change + 1 : 1U << hats_rng_below(&rng, 7)));
            REQUIRE(pwrite(fd, &now, 1, (off_t)at_byte) == 1);
            const bool passes = judge(pipeline, input, identity) == HATS_STATUS_VERIFIED;
            tried++;
            passed += passes;
            unearned += passes && (in_hex || strcmp(identity, original) != 0);
            REQUIRE(pwrite(fd, was, 1, (off_t)at_byte) == 1);
        }
    }
    printf("%zu changes, of which %zu are other spellings ", tried, passed);
    CU_ASSERT_EQUAL(unearned, 0);
    CU_ASSERT(tried > 400 && passed > 0);
    hats_input_close(input);
    hats_pipeline_free(pipeline);
    hats_buffer_free(&file);
}

TEST_MAIN(TEST(batches_threads_and_back_ends_never_show),
          TEST(no_changed_byte_passes_as_other_content))
