/* SLH-DSA-SHA2-128f key generation and signing (FIPS 205), in the SHA-256 lanes of a back end, and
 * in constant time but for what declassify.h lists. Nothing here allocates or fails, and no secret
 * is left on the stack. */
#ifndef HATS_CRYPTO_FIPS_SIGNER_SLH_DSA_H
#define HATS_CRYPTO_FIPS_SIGNER_SLH_DSA_H

#include "crypto/backend.h"

/* A secret key is SK.seed, SK.prf, PK.seed and PK.root. The last two are the public key. */
enum {
    HATS_SLH_DSA_SEED_SIZE = 48,
    HATS_SLH_DSA_SECRET_SIZE = 64,
    HATS_SLH_DSA_PUBLIC_OFFSET = HATS_SLH_DSA_SECRET_SIZE - HATS_SLH_DSA_KEY_SIZE,
    HATS_SLH_DSA_RANDOM_SIZE = 16
};

/* Algorithm 18: completes a key whose first HATS_SLH_DSA_SEED_SIZE bytes are random. */
void hats_slh_dsa_generate(const hats_backend *backend, uint8_t secret[HATS_SLH_DSA_SECRET_SIZE]);

/* Algorithm 22, with a context of at most HATS_CONTEXT_MAX bytes. `random` is fresh for the hedged
 * variant, and PK.seed for the deterministic one. Verify the result before releasing it. */
void hats_slh_dsa_sign(const hats_backend *backend, const uint8_t secret[HATS_SLH_DSA_SECRET_SIZE],
                       hats_bytes context, hats_bytes message,
                       const uint8_t random[HATS_SLH_DSA_RANDOM_SIZE],
                       uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE]);

#endif
