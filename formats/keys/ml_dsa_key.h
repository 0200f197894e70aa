/* The ML-DSA-65 part of a secret key. OpenSSL handles it where it can, because its code has had
 * more scrutiny; elsewhere ours does. One seed gives the same key in both. */
#ifndef HATS_KEYS_ML_DSA_KEY_H
#define HATS_KEYS_ML_DSA_KEY_H

#include "crypto/fips_signer/ml_dsa.h"

#include <openssl/types.h>

/* Starts as {0}. Once it is open, one of the two is set. */
typedef struct {
    EVP_PKEY *openssl;
    hats_ml_dsa_signer *own;
} hats_ml_dsa_secret;

/* Also gives the public key. Close `key` whatever this returns. */
HATS_MUST_USE bool hats_ml_dsa_secret_open(hats_ml_dsa_secret *key,
                                           const uint8_t seed[HATS_ML_DSA_SEED_SIZE],
                                           uint8_t public_key[HATS_ML_DSA_KEY_SIZE],
                                           hats_error *error);

/* Wipes the key. */
void hats_ml_dsa_secret_close(hats_ml_dsa_secret *key);

/* Hedged, with an empty context. */
HATS_MUST_USE bool hats_ml_dsa_secret_sign(const hats_ml_dsa_secret *key, hats_bytes message,
                                           uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE],
                                           hats_error *error);

#endif
