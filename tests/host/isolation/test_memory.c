/* Each allocation of the host's fails in turn while it loads and runs an isolated stage. */
#include "harness.h"

#include <hats/hats.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define EXPORT __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static volatile int64_t until_failure = -1;

EXPORT void *malloc(size_t size) {
    return until_failure-- == 0 ? NULL : __libc_malloc(size);
}

EXPORT void *calloc(size_t nmemb, size_t size) {
    return until_failure-- == 0 ? NULL : __libc_calloc(nmemb, size);
}

EXPORT void *realloc(void *ptr, size_t size) {
    return until_failure-- == 0 ? NULL : __libc_realloc(ptr, size);
}

static void test_inspecting(void) {
    int64_t doomed = 0;
    for (bool has_failed = true; has_failed; doomed++) {
        hats_problem problem;
        until_failure = doomed;
        hats_plugin_info *info = hats_plugin_inspect(TEST_PLUGINS "/mirror.so", &problem);
        has_failed = until_failure < 0;
        until_failure = -1;
        CU_ASSERT(info != NULL ? strcmp(info->plugin->id, "mirror") == 0
                               : has_failed && problem.exit_code == HATS_EXIT_FAULT);
        hats_plugin_info_free(info);
    }
    CU_ASSERT(doomed > 5);
    CU_ASSERT(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

static void test_running(void) {
    static const char text[] =
        "{version: 1, reader: schema, checks: [chain, signature, temporal], frame: frame,"
        " extensions: [{plugin: " TEST_PLUGINS "/mirror.so, with: {directory: keys}}]}";
    const hats_request request = {.size = sizeof request, .logical_time = 1778855400000, .jobs = 1};
    hats_problem problem;
    hats_pipeline *pipeline = hats_pipeline_load_text(CONFORMANCE "/p.yaml", (const uint8_t *)text,
                                                      strlen(text), &problem);
    hats_input *input = hats_input_open(CONFORMANCE "/bundles/valid.json", &problem);
    REQUIRE(pipeline != NULL && input != NULL);
    hats_result *whole = hats_run(pipeline, input, &request);
    REQUIRE(hats_result_run_digest(whole) != NULL);
    int64_t doomed = 0;
    for (bool has_failed = true; has_failed; doomed++) {
        until_failure = doomed;
        hats_result *result = hats_run(pipeline, input, &request);
        has_failed = until_failure < 0;
        until_failure = -1;
        const uint8_t *digest = hats_result_run_digest(result);
        CU_ASSERT(digest != NULL ? memcmp(digest, hats_result_run_digest(whole), 32) == 0
                                 : has_failed);
        hats_result_free(result);
    }
    CU_ASSERT(doomed > 20);
    CU_ASSERT(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
    hats_result_free(whole);
    hats_input_close(input);
    hats_pipeline_free(pipeline);
}

TEST_MAIN(TEST(test_inspecting), TEST(test_running))
