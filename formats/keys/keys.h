/* A secret key of all three families, and signing with it. Files are in keys/file.h. */
#ifndef HATS_KEYS_KEYS_H
#define HATS_KEYS_KEYS_H

#include "bundle/bundle.h"
#include "crypto/falcon_signer/signer.h"

/* Nothing changes a key once it is made, so threads may share one. It signs on the best back end
 * that HATS_CPU allowed then. */
typedef struct hats_secret_key hats_secret_key;

/* NULL on failure. */
HATS_MUST_USE hats_secret_key *hats_secret_key_generate(hats_error *error);

/* Wipes the key. Accepts NULL. */
void hats_secret_key_free(hats_secret_key *key);

/* Lasts as long as the key. */
const hats_public_key *hats_secret_key_public(const hats_secret_key *key);

typedef struct {
    uint8_t ml_dsa[HATS_ML_DSA_SIGNATURE_SIZE];
    uint8_t falcon[HATS_FALCON_SIGNATURE_MAX];
    size_t falcon_size;
    uint8_t slh_dsa[HATS_SLH_DSA_SIGNATURE_SIZE];
} hats_triple_signature;

/* A view into `signature`. */
hats_bytes hats_triple_signature_part(const hats_triple_signature *signature, hats_family family);

/* Signs a message of any length: pure ML-DSA-65 and SLH-DSA-SHA2-128f with an empty context, and
 * compressed Falcon-512. All three are randomised, and are verified before this returns; on false
 * `signature` is zeros. It takes milliseconds, so spread many over threads. */
HATS_MUST_USE bool hats_secret_key_sign(const hats_secret_key *key, hats_bytes message,
                                        hats_triple_signature *signature, hats_error *error);

/* All that a key is made from. It has no padding, and is stored as these bytes. */
typedef struct {
    uint8_t ml_dsa_seed[32];                 /* FIPS 204's xi */
    uint8_t falcon[HATS_FALCON_SECRET_SIZE]; /* the standard encoding */
    uint8_t slh_dsa[64];                     /* FIPS 205's private key */
} hats_key_material;

/* NULL if a part is not a sound key, or on a fault. */
HATS_MUST_USE hats_secret_key *hats_secret_key_from(const hats_key_material *material,
                                                    hats_error *error);
const hats_key_material *hats_secret_key_material(const hats_secret_key *key);

#endif
