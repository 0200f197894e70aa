/* Part of each program, and of no module. */
#include "crypto/openssl.h"

#include <openssl/crypto.h>

bool hats_openssl_prepare_program(void) {
    return OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) == 1;
}
