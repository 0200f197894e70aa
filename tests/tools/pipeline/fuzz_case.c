#include "fuzz.h"

#include "tools/pipeline/made_up/case.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hats_arena arena = {0};
    hats_case parsed;
    hats_error error;
    const bool is_case = hats_case_parse((hats_bytes){data, size}, &arena, &parsed, &error);
    /* Each entry must be exactly one entry of the log that is written from it. */
    for (size_t i = 0; is_case && i < parsed.node_count; i++) {
        for (size_t k = 0; k < parsed.nodes[i].entry_count; k++) {
            const hats_bytes entry = parsed.nodes[i].entries[k];
            if (entry.size == 0 || memchr(entry.data, '\n', entry.size) != NULL) {
                abort();
            }
        }
    }
    hats_arena_free(&arena);
    return 0;
}
