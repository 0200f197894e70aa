/* Verification of one family by OpenSSL, with a context kept for each recent key. */
#ifndef HATS_CRYPTO_OPENSSL_ENGINE_H
#define HATS_CRYPTO_OPENSSL_ENGINE_H

#include "crypto/key_cache.h"

/* Starts as {0}. */
typedef struct {
    struct ossl_lib_ctx_st *library;
    struct evp_signature_st *algorithm;
    hats_key_cache contexts;
} hats_openssl_engine;

/* `name` is OpenSSL's for the family, and the lengths in `check` suit it. False means that OpenSSL
 * gave no verdict. */
HATS_MUST_USE bool hats_openssl_engine_verify(hats_openssl_engine *engine, const char *name,
                                              const hats_signature_check *check, bool *holds,
                                              hats_error *error);
void hats_openssl_engine_free(hats_openssl_engine *engine);

#endif
