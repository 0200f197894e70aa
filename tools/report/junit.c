#include "junit.h"

#include "base/escape.h"
#include "cause.h"
#include "text.h"
#include "verdict.h"
#include "xml/reserve.h"
#include "json/access.h"

#include <inttypes.h>
#include <libxml/xmlwriter.h>
#include <stdio.h>

enum {
    PIECE_SIZE = 64 * 1024,
    RESERVE_SIZE = 1024 * 1024
};

/* There is no "skipped": CI shows a skipped test as harmless, and a forger can reach PARTIAL. */
typedef enum {
    PASSED,
    FAILURE,
    ERROR,
    OUTCOME_COUNT
} outcome;

typedef struct {
    uint64_t of[OUTCOME_COUNT];
} tally;

typedef struct {
    xmlTextWriter *xml;
    hats_buffer piece; /* written, and not yet given to the sink */
    hats_report_sink *sink;
    tally written;
    bool has_failed; /* for want of memory; nothing more is written */
} page;

static outcome outcome_of(const json_t *result) {
    switch (hats_verdict_of(result)) {
    case HATS_VERDICT_VERIFIED:
        return PASSED;
    case HATS_VERDICT_CHAIN_BREAK:
    case HATS_VERDICT_FAILED:
    case HATS_VERDICT_PARTIAL:
        return FAILURE;
    default:
        return ERROR;
    }
}

static void note(page *p, int written) {
    p->has_failed |= written < 0;
}

static void open_element(page *p, const char *name) {
    note(p, p->has_failed ? -1 : xmlTextWriterStartElement(p->xml, (const xmlChar *)name));
}

static void close_element(page *p) {
    note(p, p->has_failed ? -1 : xmlTextWriterEndElement(p->xml));
}

/* A terminal's escapes cover all that XML 1.0 cannot carry. */
static void put_attribute(page *p, const char *name, hats_bytes value) {
    hats_buffer shown = {0};
    hats_escape_terminal(&shown, value);
    note(p, p->has_failed || shown.failed
                ? -1
                : xmlTextWriterWriteAttribute(p->xml, (const xmlChar *)name,
                                              (const xmlChar *)hats_buffer_text(&shown)));
    hats_buffer_free(&shown);
}

static void put_number(page *p, const char *name, uint64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    put_attribute(p, name, hats_bytes_of(digits));
}

/* `lines` are already escaped for a terminal. Jenkins and GitLab take [[ATTACHMENT|PATH]] in a
 * test's output as an order to show that file, so no "[[" is left. */
static void put_lines(page *p, const hats_buffer *lines) {
    hats_buffer inert = {0};
    for (size_t i = 0; i < lines->size; i++) {
        if (i > 0 && lines->data[i] == '[' && lines->data[i - 1] == '[') {
            hats_buffer_append_text(&inert, "\\u{5b}");
        } else {
            hats_buffer_append_byte(&inert, lines->data[i]);
        }
    }
    note(p, p->has_failed || lines->failed || inert.failed
                ? -1
                : xmlTextWriterWriteString(p->xml, (const xmlChar *)hats_buffer_text(&inert)));
    hats_buffer_free(&inert);
}

static void put_text_report(page *p, const json_t *result) {
    hats_buffer text = {0};
    hats_report_text(&text, result, NULL, false);
    put_lines(p, &text);
    hats_buffer_free(&text);
}

static void append_member(hats_buffer *out, const json_t *object, const char *name) {
    const hats_bytes text = hats_string_bytes(json_object_get(object, name));
    hats_buffer_append(out, text.data, text.size);
}

/* "NODE_HASH_MISMATCH at node 1 (COMPUTE_EXECUTE): ..." */
static void describe_cause(hats_buffer *out, const json_t *result) {
    const json_t *failures = json_object_get(result, "failures");
    const json_t *cause = json_array_get(failures, hats_first_cause(failures));
    hats_buffer place = {0};
    hats_finding_place(&place, cause);
    append_member(out, cause != NULL ? cause : result, cause != NULL ? "error_code" : "status");
    hats_buffer_printf(out, "%s%s%s", place.size > 0 ? " at " : "", hats_buffer_text(&place),
                       cause != NULL ? ": " : "");
    append_member(out, cause, "message");
    if (hats_verdict_of(result) == HATS_VERDICT_PARTIAL) {
        hats_buffer_printf(out, " (%s)", hats_verdicts[HATS_VERDICT_PARTIAL].meaning);
    }
    out->failed |= place.failed;
    hats_buffer_free(&place);
}

static void put_problem(page *p, const json_t *result, outcome kind) {
    hats_buffer message = {0};
    if (kind == FAILURE) {
        describe_cause(&message, result);
    } else if (hats_verdict_of(result) == HATS_VERDICT_NONE) {
        hats_buffer_append_text(&message, hats_verdicts[HATS_VERDICT_NONE].meaning);
    } else {
        append_member(&message, result, "error");
    }
    p->has_failed |= message.failed;
    open_element(p, kind == FAILURE ? "failure" : "error");
    put_attribute(p, "type",
                  hats_bytes_of(kind == FAILURE ? hats_member_text(result, "status") : "ERROR"));
    put_attribute(p, "message", hats_buffer_bytes(&message));
    put_text_report(p, result);
    close_element(p);
    hats_buffer_free(&message);
}

/* Some readers need a time. A real one would make two reports of one run differ. */
static void put_no_time(page *p) {
    put_attribute(p, "time", hats_bytes_of("0"));
}

/* A pass is one line, since CI servers limit the size of a report. */
static void put_case(page *p, const json_t *result) {
    const outcome kind = outcome_of(result);
    open_element(p, "testcase");
    put_attribute(p, "classname", hats_bytes_of("hats.verify"));
    put_attribute(p, "name", hats_string_bytes(json_object_get(result, "input")));
    put_no_time(p);
    if (kind != PASSED) {
        put_problem(p, result, kind);
    } else if (json_array_size(json_object_get(result, "warnings")) > 0) {
        open_element(p, "system-out");
        put_text_report(p, result);
        close_element(p);
    }
    close_element(p);
}

static bool count_result(void *context, json_t *result, hats_error *error) {
    (void)error;
    ((tally *)context)->of[outcome_of(result)]++;
    return true;
}

static bool write_result(void *context, json_t *result, hats_error *error) {
    page *p = context;
    p->written.of[outcome_of(result)]++;
    put_case(p, result);
    if (p->has_failed) {
        return hats_out_of_memory(error);
    }
    return p->piece.size < PIECE_SIZE || p->sink(&p->piece, error);
}

/* CI reads only test cases, so a run that did not pass must have one that did not. A shard
 * to which no input fell has none at all. */
static bool needs_case_of_run(const json_t *summary, const tally *counted) {
    const hats_verdict sound =
        counted->of[PASSED] == 0 ? HATS_VERDICT_EMPTY : HATS_VERDICT_VERIFIED;
    return counted->of[FAILURE] + counted->of[ERROR] == 0 && hats_verdict_claimed(summary) != sound;
}

static void put_case_of_run(page *p, const tally *counted) {
    json_t *result = json_pack("{ssssss}", "input", HATS_COMMAND_INPUT, "status", "ERROR", "error",
                               counted->of[PASSED] == 0
                                   ? "no input was verified, which is not a pass"
                                   : "every input is verified, but the run as a whole is not");
    p->has_failed |= result == NULL;
    put_case(p, result);
    json_decref(result);
}

static void open_group(page *p, const char *element, const char *name, const tally *cases) {
    open_element(p, element);
    put_attribute(p, "name", hats_bytes_of(name));
    put_number(p, "tests", cases->of[PASSED] + cases->of[FAILURE] + cases->of[ERROR]);
    put_number(p, "failures", cases->of[FAILURE]);
    put_number(p, "errors", cases->of[ERROR]);
    put_number(p, "skipped", 0);
    put_no_time(p);
}

static void open_suite(page *p, const json_t *summary, const tally *cases) {
    static const char *const properties[] = {"status", "verifier_version", "logical_timestamp",
                                             "results_digest"};
    const json_t *shard = json_object_get(summary, "shard");
    char name[80] = "hats verify";
    if (json_is_object(shard)) {
        snprintf(name, sizeof name, "hats verify, shard %" PRId64 " of %" PRId64,
                 hats_member_number(shard, "index"), hats_member_number(shard, "count"));
    }
    open_group(p, "testsuites", "hats", cases);
    open_group(p, "testsuite", name, cases);
    open_element(p, "properties");
    for (size_t i = 0; i < HATS_COUNT(properties); i++) {
        open_element(p, "property");
        put_attribute(p, "name", hats_bytes_of(properties[i]));
        put_attribute(p, "value", hats_string_bytes(json_object_get(summary, properties[i])));
        close_element(p);
    }
    close_element(p);
}

static void put_not_checked(page *p, const json_t *notes) {
    hats_buffer text = {0};
    for (size_t i = 0; i < json_array_size(notes); i++) {
        hats_buffer_append_text(&text, i == 0 ? "Not checked\n  - " : "  - ");
        hats_escape_terminal(&text, hats_string_bytes(json_array_get(notes, i)));
        hats_buffer_append_byte(&text, '\n');
    }
    if (json_array_size(notes) > 0) {
        open_element(p, "system-out");
        put_lines(p, &text);
        close_element(p);
    }
    hats_buffer_free(&text);
}

/* Leaves the end of the document in `p->piece`. */
static bool write_document(page *p, const hats_results *results, const tally *counted,
                           hats_error *error) {
    const bool has_case_of_run = needs_case_of_run(results->summary, counted);
    tally cases = *counted;
    cases.of[ERROR] += has_case_of_run;
    note(p, xmlTextWriterSetIndent(p->xml, 1));
    note(p, xmlTextWriterSetIndentString(p->xml, (const xmlChar *)"  "));
    note(p, xmlTextWriterStartDocument(p->xml, NULL, "UTF-8", NULL));
    open_suite(p, results->summary, &cases);
    if (!results->walk(results->source, write_result, p, error)) {
        return false;
    }
    if (memcmp(&p->written, counted, sizeof *counted) != 0) {
        return hats_fail(error, "the results changed while the report was being written");
    }
    if (has_case_of_run) {
        put_case_of_run(p, counted);
    }
    put_not_checked(p, json_object_get(results->summary, "not_checked"));
    note(p, p->has_failed ? -1 : xmlTextWriterEndDocument(p->xml));
    return !p->has_failed || hats_out_of_memory(error);
}

static int keep_written(void *context, const char *text, int size) {
    hats_buffer_append(&((page *)context)->piece, text, (size_t)size);
    return size;
}

static bool write_with_libxml2(page *p, const hats_results *results, const tally *counted,
                               hats_error *error) {
    xmlInitParser();
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(keep_written, NULL, p, NULL);
    p->xml = output != NULL ? xmlNewTextWriter(output) : NULL;
    if (p->xml == NULL) {
        xmlOutputBufferClose(output);
        return hats_out_of_memory(error);
    }
    const bool ok = write_document(p, results, counted, error);
    xmlFreeTextWriter(p->xml); /* and `output` */
    return ok;
}

bool hats_report_junit(const hats_results *results, hats_report_sink *sink, hats_error *error) {
    tally counted = {{0}};
    if (!results->walk(results->source, count_result, &counted, error) ||
        !hats_xml_reserve_hold(RESERVE_SIZE, error)) {
        return false;
    }
    page p = {.sink = sink};
    bool ok = write_with_libxml2(&p, results, &counted, error);
    ok = hats_xml_reserve_release(error) && ok;
    ok = ok && sink(&p.piece, error);
    hats_buffer_free(&p.piece);
    return ok;
}
