/* ML-DSA's polynomials for secret data: no branch, address or division depends on a coefficient.
 * crypto/ring.h is the same ring for public data. */
#ifndef HATS_CRYPTO_FIPS_SIGNER_ML_DSA_POLY_H
#define HATS_CRYPTO_FIPS_SIGNER_ML_DSA_POLY_H

#include "crypto/ml_dsa.h"

typedef struct {
    int32_t at[ML_DSA_N];
} hats_ml_dsa_poly;

/* All ones if x is negative, else zero. The compiler is kept from knowing that these are the only
 * two values, since it might then branch on them. */
static inline int32_t hats_negative_mask(int32_t x) {
    int32_t mask = x >> 31;
    __asm__("" : "+r"(mask));
    return mask;
}

/* All ones if a and b differ, else zero. Neither is negative. */
static inline int32_t hats_unequal_mask(int32_t a, int32_t b) {
    return hats_negative_mask(-(a ^ b));
}

/* The representative in 0..q-1 of an x with |x| < q. */
static inline int32_t hats_ml_dsa_lift(int32_t x) {
    return x + (hats_negative_mask(x) & ML_DSA_Q);
}

/* Algorithm 36, for |r| < q: returns r1. */
int32_t hats_ml_dsa_decompose(int32_t r, int32_t *r0);

/* Algorithm 41. Magnitudes below q come out below 9q. */
void hats_ml_dsa_poly_ntt(hats_ml_dsa_poly *p);

/* The sum of a[i] b[i] over at most ML_DSA_L pairs of transforms, taken back out of the NTT domain,
 * with each coefficient the representative nearest to zero. With several pairs, a is below q. */
void hats_ml_dsa_poly_dot(const hats_ml_dsa_poly *a, const hats_ml_dsa_poly *b, size_t count,
                          hats_ml_dsa_poly *out);

/* Algorithm 16: the low `bits` bits of each coefficient, least significant first. */
void hats_ml_dsa_poly_pack(const hats_ml_dsa_poly *p, uint32_t bits, uint8_t *out);

#endif
