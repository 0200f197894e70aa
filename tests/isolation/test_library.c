/* Isolation as a program that links libhats meets it. */
#include "harness.h"

#include <hats/hats.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 4,
    RUNS = 10
};

typedef struct {
    hats_pipeline *pipeline;
    hats_input *input;
    uint8_t digest[32];
    uint32_t agreed;
} job;

static job load(const char *stage) {
    char text[1024];
    hats_problem problem;
    snprintf(text, sizeof text,
             "{version: 1, reader: schema, checks: [chain, signature, temporal], frame: frame,"
             " extensions: [%s]}",
             stage);
    const job loaded = {.pipeline = hats_pipeline_load_text(
                            TEST_PLUGINS "/p.yaml", (const uint8_t *)text, strlen(text), &problem),
                        .input = hats_input_open(CONFORMANCE "/bundles/valid.json", &problem)};
    REQUIRE(loaded.pipeline != NULL && loaded.input != NULL);
    return loaded;
}

static void unload(const job *loaded) {
    hats_pipeline_free(loaded->pipeline);
    hats_input_close(loaded->input);
}

static hats_result *run(const job *loaded, hats_request request) {
    request.size = sizeof request;
    request.logical_time = 1778855400000;
    return hats_run(loaded->pipeline, loaded->input, &request);
}

static void *run_often(void *argument) {
    job *own = argument;
    for (uint32_t i = 0; i < RUNS; i++) {
        hats_result *result = run(own, (hats_request){.jobs = 1 + i % 4, .batch_size = 1 + i % 3});
        const uint8_t *digest = hats_result_run_digest(result);
        own->agreed += digest != NULL && memcmp(digest, own->digest, sizeof own->digest) == 0;
        hats_result_free(result);
    }
    return NULL;
}

static uint32_t open_descriptors(void) {
    uint32_t count = 0;
    for (int fd = 0; fd < 1024; fd++) {
        count += fcntl(fd, F_GETFD) >= 0;
    }
    return count;
}

static void test_threads_share_a_pipeline_and_leave_nothing_behind(void) {
    const uint32_t before = open_descriptors();
    job loaded = load("mirror-parallel.so");
    hats_result *first = run(&loaded, (hats_request){.jobs = 1});
    REQUIRE(hats_result_run_digest(first) != NULL);
    memcpy(loaded.digest, hats_result_run_digest(first), sizeof loaded.digest);
    hats_result_free(first);
    job jobs[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i] = loaded;
        REQUIRE(pthread_create(&threads[i], NULL, run_often, &jobs[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        CU_ASSERT_EQUAL(jobs[i].agreed, RUNS);
    }
    unload(&loaded);
    CU_ASSERT_EQUAL(open_descriptors(), before);
    CU_ASSERT(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

static bool says(const job *loaded, uint32_t heap_fill, const char *text) {
    hats_result *result = run(loaded, (hats_request){.heap_fill = heap_fill});
    char *json = hats_result_json(result);
    const bool is_said = json != NULL && strstr(json, text) != NULL;
    free(json);
    hats_result_free(result);
    return is_said;
}

static void test_the_heap_is_filled_as_asked(void) {
    const job loaded = load("{plugin: unruly.so, with: {does: unset}}");
    CU_ASSERT(says(&loaded, 0x0f, "\"actual\":\"240\""));
    CU_ASSERT(says(&loaded, 0xa5, "\"actual\":\"90\""));
    CU_ASSERT(says(&loaded, 256, "must be a byte"));
    unload(&loaded);
}

static void test_a_stopped_stage_is_an_error_to_every_accessor(void) {
    const job loaded = load("{plugin: unruly.so, with: {does: crash}}");
    hats_result *result = run(&loaded, (hats_request){0});
    CU_ASSERT_EQUAL(hats_result_status(result), HATS_STATUS_ERROR);
    CU_ASSERT_EQUAL(hats_result_exit_code(result), HATS_EXIT_FAULT);
    CU_ASSERT(hats_result_frame_hash(result) == NULL && hats_result_run_digest(result) == NULL);
    hats_result_free(result);
    unload(&loaded);
}

static void test_inspect(void) {
    hats_problem problem;
    uint8_t sha256[32];
    const job loaded = load("mirror-parallel.so");
    hats_plugin_info *info = hats_plugin_inspect(TEST_PLUGINS "/mirror-parallel.so", &problem);
    REQUIRE(info != NULL && hats_pipeline_stage_sha256(loaded.pipeline, 5, sha256, &problem));
    CU_ASSERT(!info->is_shipped && memcmp(info->sha256, sha256, sizeof sha256) == 0);
    CU_ASSERT_STRING_EQUAL(info->plugin->version, "1.2.3");
    CU_ASSERT_STRING_EQUAL(info->plugin->fields[1], "created_at");
    CU_ASSERT_STRING_EQUAL(info->plugin->options[0].help, "streamed");
    CU_ASSERT(info->plugin->options[1].name == NULL && info->plugin->finish == NULL);
    hats_plugin_info_free(info);
    unload(&loaded);

    info = hats_plugin_inspect("chain", &problem);
    CU_ASSERT(info != NULL && info->is_shipped && strcmp(info->plugin->id, "chain") == 0);
    hats_plugin_info_free(info);
    CU_ASSERT_PTR_NULL(hats_plugin_inspect(CONFORMANCE "/cases.json", &problem));
    CU_ASSERT(problem.exit_code == HATS_EXIT_ERROR && strstr(problem.message, "cannot be loaded"));
}

TEST_MAIN(TEST(test_threads_share_a_pipeline_and_leave_nothing_behind),
          TEST(test_the_heap_is_filled_as_asked),
          TEST(test_a_stopped_stage_is_an_error_to_every_accessor), TEST(test_inspect))
