/* Isolation as a program that links libhats meets it. */
#include "harness.h"

#include <hats/hats.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 4,
    RUNS = 48
};

typedef struct {
    hats_pipeline *pipeline;
    hats_input *input;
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

static char *run_to_json(const job *loaded, hats_request request) {
    hats_result *result = run(loaded, request);
    char *json = hats_result_json(result);
    hats_result_free(result);
    return json;
}

static const char *const company[] = {
    "mirror-parallel.so",
    "{plugin: unruly.so, with: {does: crash}}",
    "{plugin: unruly.so, with: {does: abort, in: close}}",
    "{plugin: unruly-parallel.so, with: {does: exit}}",
    "{plugin: unruly.so, with: {does: write, to: 5}}",
};

enum {
    PIPELINES = sizeof company / sizeof company[0]
};

typedef struct {
    job jobs[PIPELINES];
    char *expected[PIPELINES];
    atomic_uint started;
    atomic_uint agreed;
} crowd;

static void *run_often(void *argument) {
    crowd *all = argument;
    for (uint32_t turn = 0; turn < RUNS; turn++) {
        const uint32_t i = atomic_fetch_add(&all->started, 1);
        char *json = run_to_json(&all->jobs[i % PIPELINES],
                                 (hats_request){.jobs = 1 + i % 4, .batch_size = 1 + i % 3});
        all->agreed += json != NULL && strcmp(json, all->expected[i % PIPELINES]) == 0;
        free(json);
    }
    return NULL;
}

static void *spin_beside(void *json) {
    const job loaded = load("{plugin: unruly.so, limits: {seconds: 1}, with: {does: spin}}");
    *(char **)json = run_to_json(&loaded, (hats_request){0});
    unload(&loaded);
    return NULL;
}

static uint32_t open_descriptors(void) {
    uint32_t count = 0;
    for (int fd = 0; fd < 1024; fd++) {
        count += fcntl(fd, F_GETFD) >= 0;
    }
    return count;
}

static void test_threads_share_pipelines_and_leave_nothing_behind(void) {
    const uint32_t before = open_descriptors();
    crowd all = {0};
    for (size_t i = 0; i < PIPELINES; i++) {
        all.jobs[i] = load(company[i]);
        all.expected[i] = run_to_json(&all.jobs[i], (hats_request){.jobs = 1});
        REQUIRE(all.expected[i] != NULL);
    }
    CU_ASSERT(strstr(all.expected[0], "\"error\":null") && strstr(all.expected[1], "SIGSEGV"));
    char *spun = NULL;
    pthread_t threads[THREADS + 1];
    for (size_t i = 0; i < THREADS; i++) {
        REQUIRE(pthread_create(&threads[i], NULL, run_often, &all) == 0);
    }
    REQUIRE(pthread_create(&threads[THREADS], NULL, spin_beside, &spun) == 0);
    for (size_t i = 0; i <= THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    CU_ASSERT_EQUAL(all.agreed, THREADS * RUNS);
    CU_ASSERT(spun != NULL && strstr(spun, "timed out") != NULL);
    free(spun);
    for (size_t i = 0; i < PIPELINES; i++) {
        free(all.expected[i]);
        unload(&all.jobs[i]);
    }
    CU_ASSERT_EQUAL(open_descriptors(), before);
    CU_ASSERT(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

static bool says(const job *loaded, hats_request request, const char *text) {
    char *json = run_to_json(loaded, request);
    const bool is_said = json != NULL && strstr(json, text) != NULL;
    free(json);
    return is_said;
}

static void *load_here(void *loaded) {
    *(job *)loaded = load("mirror-parallel.so");
    return NULL;
}

static void *run_here(void *loaded) {
    return says(loaded, (hats_request){0}, "\"error\":null") ? loaded : NULL;
}

/* The worker that described the plugin dies with that thread, whose pthread_t the next one gets. */
static void test_a_pipeline_outlives_the_thread_that_loaded_it(void) {
    for (uint32_t i = 0; i < 10; i++) {
        job loaded;
        pthread_t thread;
        void *ran = NULL;
        REQUIRE(pthread_create(&thread, NULL, load_here, &loaded) == 0);
        pthread_join(thread, NULL);
        REQUIRE(pthread_create(&thread, NULL, run_here, &loaded) == 0);
        pthread_join(thread, &ran);
        CU_ASSERT_PTR_NOT_NULL(ran);
        unload(&loaded);
    }
    CU_ASSERT(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

static void test_a_program_may_ignore_its_children(void) {
    signal(SIGCHLD, SIG_IGN);
    const job sound = load(company[0]), crashing = load(company[1]);
    CU_ASSERT(says(&sound, (hats_request){0}, "\"error\":null"));
    CU_ASSERT(says(&crashing, (hats_request){0}, "\"exit_code\":4"));
    unload(&sound);
    unload(&crashing);
    signal(SIGCHLD, SIG_DFL);
}

static void test_threads_change_no_fault(void) {
    static const char *const cases[][2] = {
        {"with: {in: each, does: flood-codes, to: 100}", "too many different codes"},
        {"with: {in: each, does: flood-slowly}, limits: {megabytes: 32}", "findings to keep"},
        {"with: {in: each, does: give-up}", "at the first"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char stage[256];
        snprintf(stage, sizeof stage, "{plugin: unruly-parallel.so, %s}", cases[i][0]);
        const job loaded = load(stage);
        for (uint32_t jobs = 1; jobs <= 8; jobs *= 2) {
            CU_ASSERT(says(&loaded, (hats_request){.jobs = jobs, .batch_size = 1}, cases[i][1]));
        }
        unload(&loaded);
    }
}

/* Else an instance could fail at a later batch, and never come to an earlier one's fault. */
static void test_batches_enter_a_parallel_stage_in_order(void) {
    const job loaded = load(
        "{plugin: unruly-parallel.so, isolation: none, with: {in: each, does: hold-first}},"
        "{plugin: unruly-parallel.so, isolation: none, with: {in: each, does: mind-overtaking}}");
    CU_ASSERT(says(&loaded, (hats_request){.jobs = 4, .batch_size = 1}, "\"error\":null"));
    unload(&loaded);
}

static void test_the_heap_is_filled_as_asked(void) {
    const job loaded = load("{plugin: unruly.so, with: {does: unset}}");
    CU_ASSERT(says(&loaded, (hats_request){.heap_fill = 0x0f}, "\"actual\":\"240\""));
    CU_ASSERT(says(&loaded, (hats_request){.heap_fill = 0xa5}, "\"actual\":\"90\""));
    CU_ASSERT(says(&loaded, (hats_request){.heap_fill = 256}, "must be a byte"));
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

TEST_MAIN(TEST(test_threads_share_pipelines_and_leave_nothing_behind),
          TEST(test_a_pipeline_outlives_the_thread_that_loaded_it),
          TEST(test_a_program_may_ignore_its_children), TEST(test_threads_change_no_fault),
          TEST(test_batches_enter_a_parallel_stage_in_order),
          TEST(test_the_heap_is_filled_as_asked),
          TEST(test_a_stopped_stage_is_an_error_to_every_accessor), TEST(test_inspect))
