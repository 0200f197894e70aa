/* Makes a key and one signature from given randomness, with our code or with OpenSSL's. For the
 * tests and the benchmark. */
#ifndef HATS_TESTS_LIB_CRYPTO_SIGNING_H
#define HATS_TESTS_LIB_CRYPTO_SIGNING_H

#include "crypto/fips_signer/ml_dsa.h"
#include "crypto/fips_signer/slh_dsa.h"

#include <openssl/types.h>

/* ML-DSA or SLH-DSA. Each takes as much of `seed` and `random` as it needs. */
typedef struct {
    hats_family family;
    uint8_t seed[HATS_SLH_DSA_SEED_SIZE];
    uint8_t random[HATS_ML_DSA_RANDOM_SIZE];
    size_t context_size;
    size_t message_size;
    uint8_t context[HATS_CONTEXT_MAX];
    uint8_t message[400];
} signing_case;

/* Bytes past the family's sizes are zero. */
typedef struct {
    uint8_t key[HATS_ML_DSA_KEY_SIZE];
    uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE];
} signing_result;

/* The same on every run. Lengths vary with `number`, and the first few are at their limits. */
signing_case signing_case_of(hats_family family, uint32_t number);

/* ML-DSA makes no use of `backend`. */
void sign_with_ours(const hats_backend *backend, const signing_case *c, signing_result *out);

/* These fail unless hats_openssl_has_post_quantum. The last does both steps. */
EVP_PKEY *openssl_key_of(const signing_case *c);
HATS_MUST_USE bool openssl_sign(EVP_PKEY *key, const signing_case *c, uint8_t *signature);
HATS_MUST_USE bool sign_with_openssl(const signing_case *c, signing_result *out);

#endif
