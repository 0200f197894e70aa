#include "harness.h"

#include "json/tree.h"

#include <stdlib.h>

static bool is_x_or_fraction(const hats_json_token *token) {
    return hats_bytes_is(token->text, "x") || hats_bytes_is(token->text, "1.5");
}

static bool reads_as(const char *text, hats_json_token_test *is_null, const char *expected) {
    hats_error error;
    json_t *tree =
        hats_json_tree_parse(hats_bytes_of(text), &(hats_json_options){0}, is_null, &error);
    char *written = json_dumps(tree, JSON_COMPACT);
    const bool is_same = written != NULL && strcmp(written, expected) == 0;
    free(written);
    json_decref(tree);
    return is_same;
}

static void a_document_is_read_whole(void) {
    static const char text[] =
        "{\"a\":[-9223372036854775808,9223372036854775807,true,null],\"\":{\"b\":\"\"}}";
    CU_ASSERT(reads_as(text, NULL, text));
}

static void the_caller_picks_values_to_be_null(void) {
    CU_ASSERT(
        reads_as("{\"x\":[\"x\",1.5,2,\"y\"]}", is_x_or_fraction, "{\"x\":[null,null,2,\"y\"]}"));
}

static void faults_are_refused_with_their_column(void) {
    static const struct {
        const char *text;
        uint64_t column;
    } rows[] = {{"[1.5]", 2}, {"[9223372036854775808]", 2}, {"[-9223372036854775809]", 2},
                {"[] []", 4}, {"{\"a\":1,\"a\":2}", 8},     {"[[[]]]", 3}};
    for (size_t i = 0; i < HATS_COUNT(rows); i++) {
        hats_error error = {0};
        CU_ASSERT_PTR_NULL(hats_json_tree_parse(
            hats_bytes_of(rows[i].text), &(hats_json_options){.max_depth = 2}, NULL, &error));
        CU_ASSERT(error.column == rows[i].column);
    }
}

TEST_MAIN(TEST(a_document_is_read_whole), TEST(the_caller_picks_values_to_be_null),
          TEST(faults_are_refused_with_their_column))
