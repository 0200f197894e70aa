/* Falcon-512 key generation and signing (round 3, specification v1.2).
 *
 * This code is unaudited and not constant-time: it uses floating-point division, square roots and
 * big integers on secret data. Run it where no adversary can take measurements. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_SIGNER_H
#define HATS_CRYPTO_FALCON_SIGNER_SIGNER_H

#include "base/error.h"
#include "crypto/verify.h"

enum {
    HATS_FALCON_SECRET_SIZE = 1281
};

/* A new secret key in the standard encoding, from the operating system's randomness. */
HATS_MUST_USE bool hats_falcon_generate(uint8_t secret[HATS_FALCON_SECRET_SIZE], hats_error *error);

/* A secret key made ready to sign. Signing does not change it, so threads may share one. */
typedef struct hats_falcon_signer hats_falcon_signer;

/* Also gives the public key. NULL if `secret` is not a sound key, or if memory runs out. */
HATS_MUST_USE hats_falcon_signer *hats_falcon_signer_new(hats_bytes secret,
                                                         uint8_t public_key[HATS_FALCON_KEY_SIZE],
                                                         hats_error *error);

/* Wipes the key. Accepts NULL. */
void hats_falcon_signer_free(hats_falcon_signer *signer);

/* Writes the compressed form. Each call takes a new nonce from the operating system, because two
 * signatures of one hashed point give away the key. Verify the result before releasing it. */
HATS_MUST_USE bool hats_falcon_sign(const hats_falcon_signer *signer, hats_bytes message,
                                    uint8_t signature[HATS_FALCON_SIGNATURE_MAX], size_t *size,
                                    hats_error *error);

#endif
