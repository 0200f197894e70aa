/* The secret key as four small polynomials with f G - g F = q: how it is made and encoded. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_BASIS_H
#define HATS_CRYPTO_FALCON_SIGNER_BASIS_H

#include "crypto/falcon_ring.h"
#include "crypto/falcon_signer/sampler.h"
#include "crypto/falcon_signer/signer.h"

enum {
    HATS_FALCON_SMALL_LIMIT = 31,  /* on the coefficients of f and g */
    HATS_FALCON_LARGE_LIMIT = 127, /* on those of F and G */
};

typedef struct {
    int16_t f[HATS_FALCON_N];
    int16_t g[HATS_FALCON_N];
    int16_t F[HATS_FALCON_N];
    int16_t G[HATS_FALCON_N];
} hats_falcon_basis;

/* Modulo q. */
bool hats_falcon_is_invertible(const int16_t f[HATS_FALCON_N]);

/* All coefficients are within their limits, f is invertible, and f G - g F = q exactly. */
bool hats_falcon_basis_is_sound(const hats_falcon_basis *basis);

/* True only for a sound basis. G is not stored, and is worked out from the others. */
HATS_MUST_USE bool hats_falcon_basis_decode(hats_bytes secret, hats_falcon_basis *basis);
void hats_falcon_basis_encode(const hats_falcon_basis *basis,
                              uint8_t secret[HATS_FALCON_SECRET_SIZE]);
void hats_falcon_basis_public_key(const hats_falcon_basis *basis,
                                  uint8_t key[HATS_FALCON_KEY_SIZE]);

/* Finds F and G for the basis's f and g. Many pairs have none within the limit, which clears
 * `*is_solved` and is no error. */
HATS_MUST_USE bool hats_falcon_solve(hats_falcon_basis *basis, bool *is_solved, hats_error *error);

/* Draws until it has a sound basis that is short enough to sign with. */
HATS_MUST_USE bool hats_falcon_basis_draw(hats_falcon_random *random, hats_falcon_basis *basis,
                                          hats_error *error);

#endif
