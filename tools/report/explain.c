#include "explain.h"

const hats_explanation hats_explanations[] = {
#define CODE(code, meaning, remedy) {code, meaning, remedy},
#include "finding_codes.inc"
#undef CODE
};

const size_t hats_explanation_count = HATS_COUNT(hats_explanations);

const hats_explanation *hats_explanation_of(hats_bytes code) {
    for (size_t i = 0; i < hats_explanation_count; i++) {
        if (hats_bytes_is_any_case(code, hats_explanations[i].code)) {
            return &hats_explanations[i];
        }
    }
    return NULL;
}
