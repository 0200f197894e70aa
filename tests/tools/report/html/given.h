/* Results that no run need have given: {"summary": S, "bundles": [...], "repeat": N}, where each of
 * the bundles is walked N times over, or once. */
#ifndef HATS_TESTS_TOOLS_REPORT_HTML_GIVEN_H
#define HATS_TESTS_TOOLS_REPORT_HTML_GIVEN_H

#include "tools/report/results.h"

static inline bool walk_given(void *given, hats_result_visitor *visit, void *context,
                              hats_error *error) {
    const json_t *bundles = json_object_get(given, "bundles");
    const json_t *repeat = json_object_get(given, "repeat");
    bool ok = true;
    for (json_int_t round = repeat != NULL ? json_integer_value(repeat) : 1; round > 0; round--) {
        for (size_t i = 0; ok && i < json_array_size(bundles); i++) {
            json_t *copy = json_copy(json_array_get(bundles, i));
            ok = copy != NULL ? visit(context, copy, error) : hats_out_of_memory(error);
            json_decref(copy);
        }
    }
    return ok;
}

static inline hats_results results_of_given(json_t *given) {
    return (hats_results){json_object_get(given, "summary"), walk_given, given};
}

#endif
