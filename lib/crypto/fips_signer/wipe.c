#include "crypto/fips_signer/wipe.h"

#include <openssl/crypto.h>
#include <stdint.h>

/* AddressSanitizer would move the array off the stack. */
__attribute__((no_sanitize_address)) void hats_wipe_stack(void) {
    uint8_t used[64 * 1024];
    OPENSSL_cleanse(used, sizeof used);
}
