/* What users type: YAML, trust files and times. */
#include "fuzz.h"

#include "canon/time.h"
#include "trust/trust.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes text = {data, size};
    hats_arena arena = {0};
    hats_trust trust;
    hats_error error;
    if (hats_trust_parse(text, &arena, &trust, &error)) {
        for (size_t i = 0; i < trust.count; i++) {
            if (hats_trust_find(&trust, trust.entries[i].key_id) != &trust.entries[i]) {
                abort();
            }
        }
    }
    hats_arena_free(&arena);

    int64_t strict = 0, lenient = 0;
    const bool is_lenient = hats_time_parse(text, UINT32_MAX, 0, &lenient) == NULL;
    if (hats_time_parse(text, 0, 0, &strict) == NULL && (!is_lenient || strict != lenient)) {
        abort();
    }
    return 0;
}
