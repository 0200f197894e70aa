/* Drives the reader of H33's files with every shape, and the base64 decoder. */
#include "base/base64.h"
#include "extensions/h33/document.h"
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes text = {data, size};
    hats_arena arena = {0};
    hats_error error;
    hats_value document;
    h33_kind kind = H33_KIND_COUNT;
    const bool is_recognised = hats_h33_recognise(text, &kind, &error);
    for (uint32_t shape = 0; shape < H33_KIND_COUNT; shape++) {
        if (hats_h33_parse(text, hats_h33_shapes[shape], &arena, &document, &error) &&
            is_recognised && kind != shape) {
            abort();
        }
    }
    if (hats_h33_parse(text, hats_h33_payload_shape, &arena, &document, &error) &&
        !hats_is_bytes(hats_get(&document, "case_id"), HATS_UUID_SIZE)) {
        abort();
    }
    hats_arena_free(&arena);

    const size_t decoded_size = hats_base64_size(text);
    uint8_t *decoded = malloc(decoded_size + 1);
    if (decoded != NULL && hats_base64_decode(text, decoded, decoded_size) &&
        (decoded_size + 2) / 3 * 4 != size) {
        abort();
    }
    free(decoded);
    return 0;
}
