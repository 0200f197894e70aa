/* Start-up of OpenSSL, for code that uses its providers (anything named EVP_ or RAND_). */
#ifndef HATS_CRYPTO_OPENSSL_H
#define HATS_CRYPTO_OPENSSL_H

#include "base/error.h"

/* Initialises OpenSSL without the system's openssl.cnf, which could change a verdict. Call it
 * before any other use; calling it again is cheap. */
HATS_MUST_USE bool hats_openssl_init(hats_error *error);

/* The same, but fails unless OpenSSL has ML-DSA and SLH-DSA. `purpose` starts the message, as in
 * "signing needs OpenSSL 3.5 or later ...". */
HATS_MUST_USE bool hats_openssl_init_post_quantum(const char *purpose, hats_error *error);

/* Such as "OpenSSL 4.0.1". */
const char *hats_openssl_version(void);

#endif
