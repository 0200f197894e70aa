/* ML-DSA-65 key generation and signing (FIPS 204), in constant time but for what declassify.h
 * lists. Nothing here allocates or fails, and no secret is left on the stack. */
#ifndef HATS_CRYPTO_FIPS_SIGNER_ML_DSA_H
#define HATS_CRYPTO_FIPS_SIGNER_ML_DSA_H

#include "crypto/fips_signer/ml_dsa_poly.h"

enum {
    HATS_ML_DSA_SEED_SIZE = 32,
    HATS_ML_DSA_RANDOM_SIZE = 32
};

/* A secret key made ready to sign, with its polynomials in the NTT domain. Signing does not change
 * it, so threads may share one. Wipe it after use. */
typedef struct {
    hats_ml_dsa_poly a[ML_DSA_K][ML_DSA_L];
    hats_ml_dsa_poly s1[ML_DSA_L];
    hats_ml_dsa_poly s2[ML_DSA_K];
    hats_ml_dsa_poly t0[ML_DSA_K];
    uint8_t mask_key[32]; /* K */
    uint8_t tr[ML_DSA_TR_SIZE];
} hats_ml_dsa_signer;

/* Algorithm 6. */
void hats_ml_dsa_generate(const uint8_t seed[HATS_ML_DSA_SEED_SIZE], hats_ml_dsa_signer *signer,
                          uint8_t public_key[HATS_ML_DSA_KEY_SIZE]);

/* Algorithm 2, with a context of at most HATS_CONTEXT_MAX bytes. `random` is fresh for the hedged
 * variant, and zeros for the deterministic one. Verify the result before releasing it. */
void hats_ml_dsa_sign(const hats_ml_dsa_signer *signer, hats_bytes context, hats_bytes message,
                      const uint8_t random[HATS_ML_DSA_RANDOM_SIZE],
                      uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE]);

#endif
