#include "crypto/fips_signer/declassify.h"

void hats_declassify(hats_disclosure reason, const void *data, size_t size) {
    (void)reason;
    (void)data;
    (void)size;
}
