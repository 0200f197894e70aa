/* The certification report. vendor/certificate.c reads it. */
#include "cli/output.h"
#include "cli/output_file.h"
#include "command_certify.h"

#include "base/escape.h"
#include "base/hex.h"
#include "tools/plugin/vendor/certificate.h"
#include "json/access.h"
#include "json/dump.h"

#define NOTICE                                                                                    \
    "This is evidence, not proof: it shows how this binary behaved on these cases, and not that " \
    "it is harmless, correct, or deterministic on other input."

void hats_certification_note(hats_certification *c, hats_check_outcome outcome, const char *check,
                             const char *format, ...) {
    static const char *const words[] = {"passed", "warning", "failed"};
    hats_buffer text = {0}, detail = {0};
    va_list list;
    va_start(list, format);
    hats_buffer_vprintf(&text, format, list);
    va_end(list);
    hats_escape_invalid_utf8(&detail, hats_buffer_bytes(&text));
    c->failures += outcome == HATS_CHECK_FAILED;
    c->warnings += outcome == HATS_CHECK_WARNED;
    json_t *row = json_pack("{s:s, s:s, s:s}", "check", check, "outcome", words[outcome], "detail",
                            hats_buffer_text(&detail));
    c->is_short_of_memory |=
        json_array_append_new(c->checks, row) != 0 || text.failed || detail.failed;
    hats_buffer_free(&text);
    hats_buffer_free(&detail);
}

static json_t *plugin_as_json(const hats_certification *c) {
    const hats_plugin *descriptor = c->descriptor;
    uint8_t sha3[HATS_HASH_SIZE];
    hats_sha3_256(c->binary.data, c->binary.size, sha3);
    return json_pack("{s:s?, s:s?, s:o, s:o, s:s, s:I, s:s, s:s}", "id",
                     descriptor ? descriptor->id : NULL, "version",
                     descriptor ? descriptor->version : NULL, "abi_major",
                     descriptor ? json_integer(descriptor->abi_major) : json_null(), "abi_minor",
                     descriptor ? json_integer(descriptor->abi_minor) : json_null(), "platform",
                     c->elf.platform, "size", (json_int_t)c->binary.size, "sha256",
                     hats_hex32(c->sha256).text, "sha3_256", hats_hex32(sha3).text);
}

static json_t *variations_as_json(const hats_variations *variations) {
    json_t *names = json_array();
    for (size_t i = 0; i < variations->count; i++) {
        if (json_array_append_new(names, json_string(variations->items[i].name)) != 0) {
            json_decref(names);
            return NULL;
        }
    }
    return names;
}

static json_t *report_as_json(const hats_certification *c) {
    const char *isolation = c->stage == NULL ? NULL : c->stage->is_isolated ? "process" : "none";
    return json_pack("{s:i, s:s, s:s, s:o, s:s, s:s?, s:O, s:o, s:O}", "hats_certification", 1,
                     "result", c->failures == 0 ? "PASSED" : "FAILED", "notice", NOTICE, "plugin",
                     plugin_as_json(c), "verifier_version", hats_version(), "isolation", isolation,
                     "checks", c->checks, "variations", variations_as_json(&c->variations), "cases",
                     c->cases);
}

static void print_text(const hats_certification *c, const char *path) {
    for (size_t i = 0; i < json_array_size(c->checks); i++) {
        const json_t *row = json_array_get(c->checks, i);
        hats_print_line("%-8s %-12s %s",
                        hats_member_is(row, "outcome", "failed") ? "FAILED"
                                                                 : hats_member_text(row, "outcome"),
                        hats_member_text(row, "check"), hats_member_text(row, "detail"));
    }
    hats_print_line("%s: %s (failures: %zu, warnings: %zu)", c->failures == 0 ? "PASSED" : "FAILED",
                    c->arguments->operands[0], c->failures, c->warnings);
    hats_print_line("  SHA-256: %s", hats_hex32(c->sha256).text);
    hats_print_line("  Report: %s", path);
    hats_print_line("%s", NOTICE);
}

static bool is_certificate(hats_bytes start) {
    return hats_bytes_start_with(start, "{\n  \"hats_certification\":");
}

static const hats_output_kind certificate_output = {"a certification report", is_certificate};

bool hats_certification_report(const hats_certification *c, hats_error *error) {
    const hats_arguments *arguments = c->arguments;
    const char *given = hats_flag_value(arguments, "output");
    hats_path usual;
    const char *path = given != NULL ? given : usual.text;
    hats_buffer text = {0};
    json_t *report = report_as_json(c);
    hats_json_append(&text, report, JSON_INDENT(2));
    hats_buffer_append_byte(&text, '\n');
    bool ok =
        (!text.failed || hats_out_of_memory(error)) &&
        hats_path_format(&usual, error, "%s" HATS_CERTIFICATE_SUFFIX, arguments->operands[0]) &&
        hats_write_output_file(arguments, path, &certificate_output, hats_buffer_bytes(&text),
                               error);
    if (ok && hats_flag_is(arguments, "format", "json")) {
        ok = hats_print_json(report, error);
    } else if (ok) {
        print_text(c, path);
    }
    json_decref(report);
    hats_buffer_free(&text);
    return ok;
}
