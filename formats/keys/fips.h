/* ML-DSA-65 and SLH-DSA-SHA2-128f secret keys, which only OpenSSL handles. Call
 * hats_openssl_init_post_quantum first. */
#ifndef HATS_KEYS_FIPS_H
#define HATS_KEYS_FIPS_H

#include "keys/keys.h"

#include <openssl/evp.h>

/* Fills the two families' parts of `material`. */
HATS_MUST_USE bool hats_fips_generate(hats_key_material *material, hats_error *error);

/* Each also gives the public key. Free `*key` whatever they return. */
HATS_MUST_USE bool hats_fips_import_ml_dsa(const hats_key_material *material, EVP_PKEY **key,
                                           uint8_t public_key[HATS_ML_DSA_KEY_SIZE],
                                           hats_error *error);
HATS_MUST_USE bool hats_fips_import_slh_dsa(const hats_key_material *material, EVP_PKEY **key,
                                            uint8_t public_key[HATS_SLH_DSA_KEY_SIZE],
                                            hats_error *error);

/* `size` is the family's signature size. */
HATS_MUST_USE bool hats_fips_sign(EVP_PKEY *key, hats_bytes message, uint8_t *signature,
                                  size_t size, hats_error *error);

#endif
