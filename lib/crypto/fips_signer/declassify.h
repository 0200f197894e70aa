/* The only values, of those computed from a secret, on which a branch or an address may depend. */
#ifndef HATS_CRYPTO_FIPS_SIGNER_DECLASSIFY_H
#define HATS_CRYPTO_FIPS_SIGNER_DECLASSIFY_H

#include <stddef.h>

typedef enum {
    /* FIPS 204, algorithm 31: whether a half-byte is dropped. The ones kept are independent of
     * it. */
    HATS_REJECTED_KEY_COEFFICIENT,
    /* Algorithm 29: whether a position is dropped. The ones kept stay secret. */
    HATS_REJECTED_CHALLENGE_POSITION,
    /* Algorithm 7: whether an attempt is dropped, but not why. The odds of that do not depend on
     * the key, and the next attempt has a new mask. */
    HATS_REJECTED_ATTEMPT,
    /* ML-DSA's rho, which the public key holds. */
    HATS_PUBLISHED_MATRIX_SEED,
    /* The hints of the accepted attempt, which the signature holds. */
    HATS_PUBLISHED_HINTS,
    /* SLH-DSA's R, which the signature holds. */
    HATS_PUBLISHED_RANDOMISER,
    /* The FORS key or a tree's root, which every verifier computes from the signature. */
    HATS_PUBLISHED_ROOT,
    HATS_DISCLOSURE_COUNT
} hats_disclosure;

/* Does nothing. The constant-time check links its own in place of this one, to tell valgrind, and
 * so examines the very object code that is shipped. */
void hats_declassify(hats_disclosure reason, const void *data, size_t size);

#endif
