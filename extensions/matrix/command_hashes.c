/* hats matrix digest and hats matrix hash. */
#include "command.h"

#include "base/hex.h"
#include "cli/session.h"
#include "result/view.h"
#include "json/access.h"

/* The text goes out exactly as it was hashed, so that it can be piped into sha256sum. */
static bool print_canonical(const json_t *result, hats_error *error) {
    const hats_bytes hex = hats_bytes_of(hats_member_text(result, "canonical"));
    hats_buffer text = {0};
    uint8_t *bytes = hats_buffer_extend(&text, hex.size / 2);
    const bool ok = (bytes == NULL || hats_hex_decode(hex, bytes, hex.size / 2) ||
                     hats_fault(error, "the canonical text is not hex")) &&
                    hats_print_buffer(&text, error);
    hats_buffer_free(&text);
    return ok;
}

/* The checks' own warnings are about the verdict, which these commands do not give. */
static void show_remarks(const char *path, const json_t *result, const char *reader) {
    json_t *warnings = hats_result_view_of(result).warnings;
    for (size_t i = json_array_size(warnings); i-- > 0;) {
        if (!hats_bytes_is(hats_finding_at(warnings, i).stage, reader)) {
            json_array_remove(warnings, i);
        }
    }
    hats_matrix_show_findings(path, "warning: ", warnings);
    const char *other = hats_member_text(result, "hash_from_go_1_22");
    if (other[0] != '\0' && strcmp(other, hats_member_text(result, "hash")) != 0) {
        hats_note("%s: a Matrix built with Go 1.22 or later gives %s", path, other);
    }
}

/* Each pipeline has the name of its reader. */
static int32_t print_hash(const hats_arguments *arguments, const char *pipeline) {
    const char *path = arguments->operands[0];
    const hats_request request = {
        .arguments = arguments->flags, .argument_count = arguments->flag_count, .jobs = 1};
    hats_error error;
    hats_input *input = hats_open_operand(arguments, path, &error);
    json_t *result =
        input != NULL ? hats_matrix_run_pipeline(pipeline, input, request, &error) : NULL;
    bool ok = result != NULL;
    if (ok) {
        show_remarks(path, result, pipeline);
        if (hats_flag_given(arguments, "canonical")) {
            ok = print_canonical(result, &error);
        } else {
            hats_print_line("%s", hats_member_text(result, "hash"));
        }
    }
    json_decref(result);
    hats_input_close(input);
    return ok ? 0 : hats_complain(&error);
}

int32_t hats_matrix_digest(const hats_arguments *arguments) {
    return print_hash(arguments, "matrix-skill");
}

int32_t hats_matrix_hash(const hats_arguments *arguments) {
    return print_hash(arguments, "matrix-document");
}
