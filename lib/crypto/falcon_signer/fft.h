/* Polynomials modulo x^m + 1 as their values at w_j = exp(i pi (2j + 1) / m), for j below m.
 * m is a power of two, at most 512. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_FFT_H
#define HATS_CRYPTO_FALCON_SIGNER_FFT_H

#include <stddef.h>
#include <stdint.h>

/* C's own complex type is optional, and its products take a slow path to treat infinities. */
typedef struct {
    double re;
    double im;
} hats_complex;

static inline hats_complex complex_add(hats_complex a, hats_complex b) {
    return (hats_complex){a.re + b.re, a.im + b.im};
}

static inline hats_complex complex_subtract(hats_complex a, hats_complex b) {
    return (hats_complex){a.re - b.re, a.im - b.im};
}

static inline hats_complex complex_multiply(hats_complex a, hats_complex b) {
    return (hats_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline hats_complex complex_scale(hats_complex a, double factor) {
    return (hats_complex){a.re * factor, a.im * factor};
}

static inline hats_complex complex_conjugate(hats_complex a) {
    return (hats_complex){a.re, -a.im};
}

static inline double complex_norm(hats_complex a) {
    return a.re * a.re + a.im * a.im;
}

/* a c* + b d*: the inner product of (a, b) and (c, d). */
static inline hats_complex complex_inner(hats_complex a, hats_complex b, hats_complex c,
                                         hats_complex d) {
    return complex_add(complex_multiply(a, complex_conjugate(c)),
                       complex_multiply(b, complex_conjugate(d)));
}

/* With a(x) = even(x^2) + x odd(x^2): between the m values of a, and the m/2 of even followed by
 * the m/2 of odd. `in` and `out` may be the same. */
void hats_fft_split(const hats_complex *in, hats_complex *out, size_t m);
void hats_fft_merge(const hats_complex *in, hats_complex *out, size_t m);

/* In place, between coefficients (the real parts) and values. */
void hats_fft_forward(hats_complex *a, size_t m);
void hats_fft_inverse(hats_complex *a, size_t m);

/* The values of a polynomial with 512 small coefficients. */
void hats_fft_of_integers(const int16_t *coefficients, hats_complex *values);

#endif
