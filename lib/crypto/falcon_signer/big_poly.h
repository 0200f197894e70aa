/* Polynomials modulo x^size + 1 with coefficients of any length. Every function that returns bool
 * fails only when memory runs out. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_BIG_POLY_H
#define HATS_CRYPTO_FALCON_SIGNER_BIG_POLY_H

#include "base/bytes.h"

#include <openssl/bn.h>

/* Starts as {0}. */
typedef struct {
    BIGNUM **at;
    size_t size;
} hats_big_poly;

/* The zero polynomial. Free it whatever this returns; freeing wipes it. */
HATS_MUST_USE bool hats_big_poly_new(hats_big_poly *a, size_t size);
void hats_big_poly_free(hats_big_poly *a);

HATS_MUST_USE bool hats_big_poly_set(hats_big_poly *a, size_t index, int32_t value);

/* A coefficient over 2^shift, cut to an integer, which must fit in 63 bits. */
HATS_MUST_USE bool hats_big_poly_get(const hats_big_poly *a, size_t index, int32_t shift,
                                     int64_t *value, BN_CTX *scratch);

/* The longest bit length among the magnitudes of the coefficients. */
int32_t hats_big_poly_bits(const hats_big_poly *a);

/* Adds a(x^2) b(-x) to `sum`, where a has half the size of the others. */
HATS_MUST_USE bool hats_big_poly_add_lifted(hats_big_poly *sum, const hats_big_poly *a,
                                            const hats_big_poly *b, BN_CTX *scratch);

/* Subtracts a b 2^shift from `sum`. */
HATS_MUST_USE bool hats_big_poly_subtract_product(hats_big_poly *sum, const hats_big_poly *a,
                                                  const hats_big_poly *b, int32_t shift,
                                                  BN_CTX *scratch);

/* Adds N(a), where N(a)(x^2) = a(x) a(-x), to `sum`, which has half the size. */
HATS_MUST_USE bool hats_big_poly_add_norm(hats_big_poly *sum, const hats_big_poly *a,
                                          BN_CTX *scratch);

#endif
