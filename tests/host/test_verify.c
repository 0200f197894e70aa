/* hats_verify gives what the command does, from paths and from memory. */
#include "harness.h"

#include "base/file.h"
#include "base/scratch.h"
#include "canon/time.h"

#include <hats/hats.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_WORDS = 16
};

/* One command line, as a request. */
typedef struct {
    hats_request request;
    hats_argument arguments[MOST_WORDS];
    const char *input;
    hats_memory_file files[MOST_WORDS];
    hats_buffer contents[MOST_WORDS];
} call;

static hats_scratch_directory scratch, nowhere;

static void enter(const char *directory) {
    REQUIRE(chdir(directory) == 0);
}

static void make_call(call *made, const json_t *words) {
    const size_t count = json_array_size(words);
    REQUIRE(count <= MOST_WORDS);
    *made = (call){.request = {.size = sizeof made->request,
                               .arguments = made->arguments,
                               .files = made->files}};
    for (size_t i = 0; i < count; i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *next = json_string_value(json_array_get(words, i + 1));
        if (strcmp(word, "--at") == 0) {
            REQUIRE(hats_time_parse(hats_bytes_of(next), 0, 0, &made->request.logical_time) ==
                    NULL);
            i++;
        } else if (word[0] == '-') {
            const hats_parameter *option = hats_find_option(NULL, word + 2, 0);
            REQUIRE(option != NULL);
            made->arguments[made->request.argument_count++] =
                (hats_argument){word + 2, option->value_name != NULL ? next : NULL};
            i += option->value_name != NULL;
        } else {
            made->input = word;
        }
    }
}

/* A file that does not exist is left out, as it is on disk. */
static void load(call *made, const char *path) {
    const size_t place = made->request.file_count;
    hats_error error;
    if (path != NULL && hats_file_read(path, SIZE_MAX, &made->contents[place], &error)) {
        made->files[made->request.file_count++] =
            (hats_memory_file){path, made->contents[place].data, made->contents[place].size};
    }
}

static json_t *of_library(const call *made) {
    hats_result *result = hats_verify(made->input, &made->request);
    char *text = hats_result_json(result);
    hats_result_free(result);
    REQUIRE(text != NULL);
    json_t *value = json_loads(text, 0, NULL);
    free(text);
    return value;
}

static json_t *of_command(const json_t *words) {
    hats_buffer line = {0};
    hats_buffer_append_text(&line, "'" HATS_PROGRAM "' verify --format json 2>/dev/null");
    for (size_t i = 0; i < json_array_size(words); i++) {
        hats_buffer_printf(&line, " '%s'", json_string_value(json_array_get(words, i)));
    }
    FILE *output = popen(hats_buffer_text(&line), "r");
    REQUIRE(output != NULL);
    json_t *value = json_loadf(output, 0, NULL);
    pclose(output);
    hats_buffer_free(&line);
    return value;
}

/* `unnamed`, unless NULL, is a file that the verifier has to find. Returns the exit code. */
static int64_t compare_all_ways(const char *directory, const json_t *words, const char *unnamed) {
    call made;
    make_call(&made, words);
    enter(directory);
    json_t *expected = of_command(words);
    json_t *from_paths = of_library(&made);
    load(&made, made.input);
    load(&made, unnamed);
    for (size_t i = 0; i < made.request.argument_count; i++) {
        load(&made, made.arguments[i].value);
    }
    enter(nowhere.path);
    json_t *from_memory = of_library(&made);
    REQUIRE(json_is_object(expected));
    CU_ASSERT(json_equal(from_paths, expected));
    CU_ASSERT(json_equal(from_memory, expected));
    const int64_t exit_code = json_integer_value(json_object_get(expected, "exit_code"));
    json_decref(expected);
    json_decref(from_paths);
    json_decref(from_memory);
    for (size_t i = 0; i < MOST_WORDS; i++) {
        hats_buffer_free(&made.contents[i]);
    }
    return exit_code;
}

static void every_conformance_case(void) {
    static const char *const lists[] = {"cases.json", "log-cases.json"};
    hats_error error;
    REQUIRE(hats_scratch_directory_make(&nowhere, &error));
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s", hats_test_source("tests/data/conformance"));
    for (size_t list = 0; list < HATS_COUNT(lists); list++) {
        enter(directory);
        json_t *file = json_load_file(lists[list], 0, NULL);
        const json_t *cases = json_object_get(file, "cases");
        REQUIRE(json_array_size(cases) > 0);
        for (size_t i = 0; i < json_array_size(cases); i++) {
            const json_t *one = json_array_get(cases, i);
            CU_ASSERT_EQUAL(compare_all_ways(directory, json_object_get(one, "args"), NULL),
                            json_integer_value(json_object_get(one, "exit")));
        }
        json_decref(file);
    }
    enter("/");
    hats_scratch_directory_remove(&nowhere);
}

static int64_t try_words(const char *unnamed, const char *option, const char *value,
                         const char *input) {
    json_t *words =
        json_pack("[ss ss s]", "--at", "2026-05-15T14:30:00Z", "--key", "acme.pub.json", input);
    if (option != NULL) {
        REQUIRE(json_array_append_new(words, json_string(option)) == 0 &&
                json_array_append_new(words, json_string(value)) == 0);
    }
    const int64_t exit_code = compare_all_ways(scratch.path, words, unnamed);
    json_decref(words);
    return exit_code;
}

static void prepare_files(void) {
    hats_error error;
    REQUIRE(hats_scratch_directory_make(&scratch, &error) &&
            hats_scratch_directory_make(&nowhere, &error));
    enter(scratch.path);
    hats_buffer script = {0};
    hats_buffer_printf(
        &script,
        "d='%s' && cp \"$d\"/salted.log \"$d\"/salted.log.hats.json* \"$d\"/acme.pub.json . && "
        "gzip -k salted.log.hats.json && sed 's/^./#/' salted.log >edited.log && "
        "printf 'version: 1\\nrules: [{code: ODD, message: Odd., allow: [NOTHING]}]' >rules.yaml",
        hats_test_source("tests/host/data"));
    REQUIRE(system(hats_buffer_text(&script)) == 0);
    hats_buffer_free(&script);
}

static void packed_files_companions_and_rules(void) {
    prepare_files();
    const char *const seed = "salted.log.hats.json.seed";
    CU_ASSERT_EQUAL(try_words(seed, "--payloads", "salted.log", "salted.log.hats.json"),
                    HATS_EXIT_VERIFIED);
    CU_ASSERT_EQUAL(try_words(seed, "--payloads", "salted.log", "salted.log.hats.json.gz"),
                    HATS_EXIT_VERIFIED);
    CU_ASSERT_EQUAL(try_words(seed, "--payloads", "edited.log", "salted.log.hats.json.gz"),
                    HATS_EXIT_REJECTED);
    CU_ASSERT_EQUAL(try_words(NULL, NULL, NULL, "absent.json"), HATS_EXIT_ERROR);
    if (hats_find_option(NULL, "rules", HATS_PARAMETER_ADDS_STAGE) != NULL) {
        CU_ASSERT_EQUAL(try_words(NULL, "--rules", "rules.yaml", "salted.log.hats.json"),
                        HATS_EXIT_PARTIAL);
    }

    /* A seed that happens to lie on disk is not that of a bundle in memory. */
    enter(scratch.path);
    json_t *words = json_pack("[ss ss s]", "--at", "2026-05-15T14:30:00Z", "--key", "acme.pub.json",
                              "salted.log");
    call made;
    make_call(&made, words);
    load(&made, "salted.log");
    load(&made, "salted.log.hats.json");
    hats_result *result = hats_verify(made.input, &made.request);
    const char *stage = NULL;
    const hats_finding *first = hats_result_finding(result, 0, &stage);
    REQUIRE(first != NULL);
    CU_ASSERT_STRING_EQUAL(first->code, "SEED_MISSING");
    CU_ASSERT_STRING_EQUAL(stage, "payload");
    CU_ASSERT_STRING_EQUAL(hats_result_input(result), "salted.log.hats.json");
    CU_ASSERT_EQUAL(hats_result_fact(result, "nodes_total")->as.integer, 1);
    hats_result_free(result);
    hats_buffer_free(&made.contents[0]);
    hats_buffer_free(&made.contents[1]);
    json_decref(words);
    enter("/");
    hats_scratch_directory_remove(&scratch);
    hats_scratch_directory_remove(&nowhere);
}

static void what_could_not_be_opened_is_an_error(void) {
    const hats_request request = {.size = sizeof request};
    hats_result *results[] = {
        hats_run(NULL, NULL, &request),
        hats_verify_input(NULL, NULL, &request),
        hats_verify("bundle.json", &(hats_request){0}),
        hats_verify(NULL, &request),
        hats_context_verify(NULL, "bundle.json", &request),
        hats_verify("bundle.json", &(hats_request){.size = sizeof request, .argument_count = 1}),
        hats_verify("bundle.json",
                    &(hats_request){.size = sizeof request,
                                    .files = &(hats_memory_file){"bundle.json", NULL, 1},
                                    .file_count = 1})};
    CU_ASSERT_PTR_NULL(hats_pipeline_load("./absent.yaml", NULL));
    for (size_t i = 0; i < HATS_COUNT(results); i++) {
        CU_ASSERT_EQUAL(hats_result_status(results[i]), HATS_STATUS_ERROR);
        CU_ASSERT_PTR_NULL(hats_result_finding(results[i], 0, NULL));
        CU_ASSERT_EQUAL(hats_result_fact(results[i], "sealed")->type, HATS_ABSENT);
        hats_result_free(results[i]);
    }
}

static void a_misspelt_option_is_not_to_be_left_out(void) {
    const hats_argument log = {"payload", "a.log"};
    hats_result *result = hats_verify(
        hats_test_source("examples/bundle.json"),
        &(hats_request){.size = sizeof(hats_request), .arguments = &log, .argument_count = 1});
    REQUIRE(hats_result_problem(result) != NULL);
    CU_ASSERT_PTR_NOT_NULL(
        strstr(hats_result_problem(result)->message, "did you mean \"payloads\"?"));
    hats_result_free(result);
}

static void one_pipe_cannot_be_two_files(void) {
    int ends[2];
    char path[32];
    REQUIRE(pipe(ends) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    const hats_argument log = {"payloads", path};
    hats_result *result = hats_verify(
        path,
        &(hats_request){.size = sizeof(hats_request), .arguments = &log, .argument_count = 1});
    REQUIRE(hats_result_problem(result) != NULL);
    CU_ASSERT_PTR_NOT_NULL(strstr(hats_result_problem(result)->message, "read only once"));
    hats_result_free(result);
    close(ends[0]);
    close(ends[1]);
}

TEST_MAIN(TEST(every_conformance_case), TEST(packed_files_companions_and_rules),
          TEST(what_could_not_be_opened_is_an_error), TEST(a_misspelt_option_is_not_to_be_left_out),
          TEST(one_pipe_cannot_be_two_files))
