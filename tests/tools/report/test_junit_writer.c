/* The JUnit writer on results that no run gives: edited, changing, or very many. */
#include "harness.h"

#include "tools/report/junit.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

#define PASS "{\"input\": \"a\", \"status\": \"VERIFIED\", \"exit_code\": 0, \"failures\": []}"
#define FAIL "{\"input\": \"a\", \"status\": \"FAILED\", \"exit_code\": 1}"

/* Each walk gives `result` so many times; after the first walk, `later` if there is one. */
typedef struct {
    const char *result;
    size_t times;
    const char *later;
} source;

static hats_buffer report;
static size_t largest_piece;
static size_t room;

static bool walk(void *context, hats_result_visitor *visit, void *visitor, hats_error *error) {
    source *from = context;
    json_t *result = json_loads(from->result, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
    bool ok = true;
    REQUIRE(result != NULL);
    for (size_t i = 0; ok && i < from->times; i++) {
        ok = visit(visitor, result, error);
    }
    json_decref(result);
    from->result = from->later != NULL ? from->later : from->result;
    return ok;
}

static bool keep(hats_buffer *text, hats_error *error) {
    if (text->size > room - report.size) {
        return hats_fail(error, "no room");
    }
    largest_piece = text->size > largest_piece ? text->size : largest_piece;
    hats_buffer_append(&report, text->data, text->size);
    hats_buffer_truncate(text, 0);
    return true;
}

static bool write_report(const char *summary, source from, size_t size_limit, hats_error *error) {
    json_t *value = json_loads(summary, 0, NULL);
    const hats_results results = {value, walk, &from};
    hats_buffer_free(&report);
    largest_piece = 0;
    room = size_limit;
    const bool ok = hats_report_junit(&results, keep, error);
    json_decref(value);
    return ok;
}

/* False too if the report is not well formed. */
static bool report_satisfies(const char *xpath) {
    xmlDoc *document = xmlReadMemory(hats_buffer_text(&report), (int)report.size, NULL, NULL,
                                     XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    xmlXPathContext *context = xmlXPathNewContext(document);
    xmlXPathObject *answer =
        document != NULL ? xmlXPathEval((const xmlChar *)xpath, context) : NULL;
    const bool holds = answer != NULL && xmlXPathCastToBoolean(answer) == 1;
    xmlXPathFreeObject(answer);
    xmlXPathFreeContext(context);
    xmlFreeDoc(document);
    return holds;
}

static void only_a_whole_pass_is_green(void) {
    static const char *const spoiled[] = {
        "{\"exit_code\": 0, \"failures\": []}",
        "{\"status\": \"verified\", \"exit_code\": 0, \"failures\": []}",
        "{\"status\": \"SKIPPED\", \"exit_code\": 0, \"failures\": []}",
        "{\"status\": true, \"exit_code\": 0, \"failures\": []}",
        "{\"status\": \"VERIFIED\\u0000 not\", \"exit_code\": 0, \"failures\": []}",
        "{\"status\": \"VERIFIED\", \"failures\": []}",
        "{\"status\": \"VERIFIED\", \"exit_code\": 1, \"failures\": []}",
        "{\"status\": \"VERIFIED\", \"exit_code\": 0, \"failures\": [7]}",
        "{\"status\": \"ERROR\", \"error\": []}",
        "7",
    };
    hats_error error;
    REQUIRE(write_report(PASS, (source){PASS, 1, NULL}, SIZE_MAX, &error));
    CU_ASSERT(report_satisfies("/*[@tests=1][@failures=0][@errors=0]/*/testcase[not(*)]"));
    for (size_t i = 0; i < HATS_COUNT(spoiled); i++) {
        REQUIRE(write_report(PASS, (source){spoiled[i], 1, NULL}, SIZE_MAX, &error));
        CU_ASSERT(report_satisfies("/*[@tests=1][@failures=0][@errors=1]/*/testcase/error"));
    }
}

static void a_failure_needs_no_finding(void) {
    hats_error error;
    REQUIRE(write_report(FAIL, (source){FAIL, 2, NULL}, SIZE_MAX, &error));
    CU_ASSERT(report_satisfies("/*[@tests=2][@failures=2][@errors=0]//failure[@message='FAILED']"));
}

static void a_run_that_did_not_pass_has_a_red_case(void) {
    hats_error error;
    REQUIRE(write_report(FAIL, (source){PASS, 2, NULL}, SIZE_MAX, &error));
    CU_ASSERT(report_satisfies("/*[@tests=3][@errors=1]/*/testcase[3]/error"));
    REQUIRE(write_report(PASS, (source){PASS, 0, NULL}, SIZE_MAX, &error));
    CU_ASSERT(report_satisfies("/*[@tests=1][@errors=1]/*/testcase[1]/error"));
}

static void characters_that_xml_lacks_are_spelt_out(void) {
    const char *result = "{\"input\": \"a\\u0000\\u0008\\uffffb\", \"status\": \"ERROR\", "
                         "\"error\": \"\\u000c\\ufffe[[[ATTACHMENT|a]]\"}";
    hats_error error;
    REQUIRE(write_report(FAIL, (source){result, 1, NULL}, SIZE_MAX, &error));
    CU_ASSERT(report_satisfies("//testcase[@name='a\\u{0}\\u{8}\\u{ffff}b']"));
    CU_ASSERT(report_satisfies("contains(//error, '\\u{c}\\u{fffe}[\\u{5b}\\u{5b}ATTACHMENT')"));
}

static void many_results_go_out_in_pieces(void) {
    hats_error error;
    REQUIRE(write_report(PASS, (source){PASS, 20000, NULL}, SIZE_MAX, &error));
    CU_ASSERT(report_satisfies("count(//testcase) = 20000 and //testsuite/@tests = 20000"));
    CU_ASSERT(largest_piece < report.size / 10);
}

static void a_failed_report_is_never_a_whole_document(void) {
    hats_error error;
    CU_ASSERT(!write_report(PASS, (source){PASS, 20000, FAIL}, SIZE_MAX, &error));
    CU_ASSERT(strstr(error.message, "changed") != NULL);
    CU_ASSERT(report.size > 0 && !report_satisfies("/*"));
    for (size_t times = 1; times <= 20000; times *= 20000) {
        CU_ASSERT(!write_report(PASS, (source){PASS, times, NULL}, 10 * times, &error));
        CU_ASSERT_STRING_EQUAL(error.message, "no room");
        CU_ASSERT(!report_satisfies("/*"));
    }
}

TEST_MAIN(TEST(only_a_whole_pass_is_green), TEST(a_failure_needs_no_finding),
          TEST(a_run_that_did_not_pass_has_a_red_case),
          TEST(characters_that_xml_lacks_are_spelt_out), TEST(many_results_go_out_in_pieces),
          TEST(a_failed_report_is_never_a_whole_document))
