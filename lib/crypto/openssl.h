/* Our own OpenSSL library context, for code that uses a provider (anything named EVP_ or RAND_). */
#ifndef HATS_CRYPTO_OPENSSL_H
#define HATS_CRYPTO_OPENSSL_H

#include "base/error.h"

#include <openssl/types.h>

/* A context with the default provider alone; pass it to every call that takes one. No openssl.cnf
 * applies to it, so none can change a verdict, and the program's own context is left as it is.
 *
 * Threads may share it, and asking again is cheap. It is never freed, because OpenSSL lets each
 * thread that has used it refer to it until that thread ends. So a shared object that calls this
 * and may be unloaded links hats_resident. NULL on a fault. */
HATS_MUST_USE OSSL_LIB_CTX *hats_openssl_context(hats_error *error);

/* A program of ours defines and exports this, to keep OpenSSL from reading openssl.cnf, and loading
 * the modules that it names, in the whole process. No library may. It is called before the context
 * is made, so a run that needs no provider never starts OpenSSL. False if OpenSSL cannot start. */
__attribute__((weak, visibility("default"))) bool hats_openssl_prepare_program(void);

/* Whether OpenSSL has ML-DSA and SLH-DSA, as it does from 3.5. */
bool hats_openssl_has_post_quantum(void);

/* Of the library that is loaded, such as "OpenSSL 4.0.1 9 Jun 2026". */
const char *hats_openssl_version(void);

#endif
