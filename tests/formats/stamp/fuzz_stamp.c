/* Time-stamp replies and PEM files. The seeds' stamps are for a digest of zeros. */
#include "fuzz.h"

#include "stamp/stamp.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint8_t root[] = {
#include "root.inc"
    };
    static const uint8_t digest[HATS_HASH_SIZE];
    static hats_stamp_authority *authority;
    const int64_t stamped_at = 1778855400000;
    hats_error error;
    if (authority == NULL) {
        authority = hats_stamp_authority_parse((hats_bytes){root, sizeof root}, &error);
    }
    const hats_stamp_expectation expected = {
        .digest = {digest, sizeof digest}, .authorities = &authority, .authority_count = 1};
    hats_stamp stamp;
    if (authority == NULL ||
        !hats_stamp_check((hats_bytes){data, size}, &expected, &stamp, &error)) {
        abort();
    }
    /* No change to a reply may give another time. */
    if (stamp.verdict == HATS_STAMP_VALID ? stamp.stated_time != stamped_at
                                          : stamp.why[0] == '\0') {
        abort();
    }
    hats_stamp_authority_free(hats_stamp_authority_parse((hats_bytes){data, size}, &error));
    return 0;
}
