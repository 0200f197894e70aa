/* Verification of ML-DSA-65, Falcon-512 and SLH-DSA-SHA2-128f, a batch at a time. It handles public
 * data only, and is not constant-time. */
#ifndef HATS_CRYPTO_VERIFY_H
#define HATS_CRYPTO_VERIFY_H

#include "base/cpu.h"
#include "base/error.h"

typedef enum {
    HATS_ML_DSA_65,
    HATS_FALCON_512,
    HATS_SLH_DSA_128F,
} hats_family;

enum {
    HATS_FAMILY_COUNT = 3,
    HATS_ML_DSA_KEY_SIZE = 1952,
    HATS_ML_DSA_SIGNATURE_SIZE = 3309,
    HATS_FALCON_KEY_SIZE = 897,
    HATS_FALCON_SIGNATURE_MAX = 752,
    HATS_SLH_DSA_KEY_SIZE = 32,
    HATS_SLH_DSA_SIGNATURE_SIZE = 17088,
};

/* Whose code decides. Falcon is always ours, since OpenSSL has none. */
typedef enum {
    HATS_ENGINE_BUILTIN,
    HATS_ENGINE_OPENSSL, /* needs OpenSSL 3.5 or later */
    HATS_ENGINE_BOTH,    /* runs the two, and fails with a fault if they ever disagree */
} hats_engine;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the question, then the answer */
typedef struct {
    hats_family family;
    hats_bytes key; /* encoded; one that does not decode makes the signature wrong */
    hats_bytes message;
    hats_bytes context; /* of FIPS 204 and 205; Falcon has none, so any makes it wrong */
    hats_bytes signature;
    bool holds; /* the answer */
} hats_signature_check;

/* Working memory and the expanded forms of the keys used lately, within a fixed bound. It keeps no
 * verdict. One thread may use it at a time. */
typedef struct hats_verifier hats_verifier;

/* NULL if memory runs out, or if the engine is not available (the message says what it needs). */
HATS_MUST_USE hats_verifier *hats_verifier_new(hats_cpu cpu, hats_engine engine, hats_error *error);
void hats_verifier_free(hats_verifier *verifier);

/* Sets `holds` in each check; families and keys may be mixed. False means that the checks could not
 * be made, and then no `holds` is true. */
HATS_MUST_USE bool hats_verify_batch(hats_verifier *verifier, hats_signature_check *checks,
                                     size_t count, hats_error *error);

#endif
