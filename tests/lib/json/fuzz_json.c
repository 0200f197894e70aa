#include "compare.h"
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (compare_with_jansson((hats_bytes){data, size}) == THEY_DIFFER) {
        abort();
    }
    return 0;
}
