#include "crypto/openssl.h"

#include <openssl/crypto.h>

bool hats_openssl_init(hats_error *error) {
    if (OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) != 1) {
        return hats_fault(error, "OpenSSL could not start");
    }
    return true;
}

bool hats_openssl_init_post_quantum(const char *purpose, hats_error *error) {
    /* The headers count too: code for these algorithms is left out of a build with older ones. */
    const uint64_t first_with_both = 0x30500000;
    if (OPENSSL_VERSION_NUMBER < first_with_both || OpenSSL_version_num() < first_with_both) {
        return hats_fail(error,
                         "%s needs OpenSSL 3.5 or later, and this build has %s; rebuild with a "
                         "newer one (make fetches it if micromamba is on the PATH)",
                         purpose, "OpenSSL " OPENSSL_VERSION_STR);
    }
    return hats_openssl_init(error);
}

const char *hats_openssl_version(void) {
    return "OpenSSL " OPENSSL_VERSION_STR;
}
