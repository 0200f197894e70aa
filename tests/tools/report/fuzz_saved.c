/* Any bytes as saved results, and as a list of files. What is merged without a complaint must hold
 * only sound results, and must read back as the lines that were stored. */
#include "fuzz.h"

#include "tools/batch/inputs.h"
#include "tools/report/batch_text.h"
#include "tools/report/merge.h"
#include "tools/report/tally.h"

#include <stdlib.h>

static bool check_result(void *context, json_t *result, hats_error *error) {
    hats_buffer row = {0};
    const uint8_t hash[HATS_HASH_SIZE] = {0};
    (void)error;
    const hats_result_view view = hats_result_view_of(result);
    if (!view.is_sound || view.input.data == NULL) {
        abort();
    }
    hats_tally_add(context, &view, hash);
    hats_report_row(&row, result, false);
    if (row.failed || memchr(row.data, '\033', row.size) != NULL) {
        abort();
    }
    hats_buffer_free(&row);
    return true;
}

static void merge_results(hats_bytes text) {
    hats_merge merge;
    hats_error error;
    hats_results_tally tally = hats_tally_start();
    if (!hats_merge_start(&merge, &error) ||
        !hats_merge_read(&merge, hats_source_of_bytes(&text), "saved", &error)) {
        abort();
    }
    json_t *run = hats_merge_finish(&merge, &error);
    if (run == NULL || !hats_store_walk(&merge.results, check_result, &tally, &error) ||
        (json_array_size(merge.problems) == 0 && tally.inputs == 0)) {
        abort();
    }
    json_t *summary = hats_tally_summary(&tally, run);
    hats_buffer shown = {0};
    hats_report_summary(&shown, summary, NULL, false);
    hats_buffer_free(&shown);
    json_decref(summary);
    json_decref(run);
    hats_merge_free(&merge);
}

static void list_files(hats_bytes text) {
    hats_inputs inputs = {0};
    hats_error error;
    if (hats_inputs_add_list(&inputs, text, "list", &error)) {
        hats_inputs_settle(&inputs, 1, 1);
        for (size_t i = 0; i < inputs.count; i++) {
            if (inputs.items[i].path[0] == '\0' || inputs.items[i].path[0] == '-' ||
                (i > 0 && strcmp(inputs.items[i - 1].name, inputs.items[i].name) > 0)) {
                abort();
            }
        }
    }
    hats_inputs_free(&inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    merge_results((hats_bytes){data, size});
    list_files((hats_bytes){data, size < 512 ? size : 512});
    return 0;
}
