/* Solves f G - g F = q: takes norms down to integers, solves there, and lifts the answer back up.
 * Lost precision can only cost a retry, since the caller checks the answer exactly. */
#include "crypto/falcon_signer/basis.h"
#include "crypto/falcon_signer/big_poly.h"
#include "crypto/falcon_signer/fft.h"

#include <math.h>
#include <openssl/crypto.h>
#include <stdlib.h>

enum {
    N = HATS_FALCON_N,
    DOUBLE_BITS = 53,
    BITS_PER_PASS = 30,
    MAX_PASSES = 1000
};

/* (f, g) or (F, G). */
typedef struct {
    hats_big_poly first;
    hats_big_poly second;
} pair;

/* A pair over 2^shift, as FFT values. */
typedef struct {
    hats_complex first[N];
    hats_complex second[N];
    int32_t shift;
} rough_pair;

/* Functions fail when memory runs out, or after they set `is_unsolvable`. */
typedef struct {
    BN_CTX *scratch;
    bool is_unsolvable;
    rough_pair small;
    rough_pair large;
    hats_complex quotient[N];
} solver;

static bool give_up(solver *s) {
    s->is_unsolvable = true;
    return false;
}

static int32_t larger(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static bool pair_new(pair *p, size_t size) {
    return hats_big_poly_new(&p->first, size) && hats_big_poly_new(&p->second, size);
}

static void pair_free(pair *p) {
    hats_big_poly_free(&p->first);
    hats_big_poly_free(&p->second);
}

static int32_t pair_bits(const pair *p) {
    return larger(hats_big_poly_bits(&p->first), hats_big_poly_bits(&p->second));
}

static bool approximate_one(solver *s, const hats_big_poly *a, int32_t shift, hats_complex *out) {
    for (size_t i = 0; i < a->size; i++) {
        int64_t top;
        if (!hats_big_poly_get(a, i, shift, &top, s->scratch)) {
            return false;
        }
        out[i] = (hats_complex){(double)top, 0};
    }
    hats_fft_forward(out, a->size);
    return true;
}

static bool approximate(solver *s, const pair *exact, rough_pair *rough) {
    rough->shift = larger(0, pair_bits(exact) - DOUBLE_BITS);
    return approximate_one(s, &exact->first, rough->shift, rough->first) &&
           approximate_one(s, &exact->second, rough->shift, rough->second);
}

/* The multiple k 2^shift of (f, g) that is nearest to (F, G), as far as 30 bits of k can say. */
static bool nearest_multiple(solver *s, hats_big_poly *k, int32_t *shift) {
    for (size_t i = 0; i < k->size; i++) {
        const hats_complex f = s->small.first[i];
        const hats_complex g = s->small.second[i];
        s->quotient[i] = complex_scale(complex_inner(s->large.first[i], s->large.second[i], f, g),
                                       1 / (complex_norm(f) + complex_norm(g)));
    }
    hats_fft_inverse(s->quotient, k->size);
    double largest = 0;
    for (size_t i = 0; i < k->size; i++) {
        if (!isfinite(s->quotient[i].re)) {
            return give_up(s);
        }
        largest = fmax(largest, fabs(s->quotient[i].re));
    }
    int exponent;
    (void)frexp(largest, &exponent);
    const int32_t scale = s->large.shift - s->small.shift;
    *shift = larger(0, exponent + scale - BITS_PER_PASS);
    for (size_t i = 0; i < k->size; i++) {
        if (!hats_big_poly_set(k, i, (int32_t)lround(ldexp(s->quotient[i].re, scale - *shift)))) {
            return false;
        }
    }
    return true;
}

/* Subtracting a multiple of (f, g) from (F, G) leaves f G - g F as it is. */
static bool reduce(solver *s, const pair *small, pair *large) {
    hats_big_poly k;
    bool ok = hats_big_poly_new(&k, small->first.size) && approximate(s, small, &s->small);
    for (size_t pass = 0, exact_passes = 0; ok && exact_passes < 2; pass++) {
        int32_t shift = 0;
        ok = (pass < MAX_PASSES || give_up(s)) && approximate(s, large, &s->large) &&
             nearest_multiple(s, &k, &shift) &&
             hats_big_poly_subtract_product(&large->first, &k, &small->first, shift, s->scratch) &&
             hats_big_poly_subtract_product(&large->second, &k, &small->second, shift, s->scratch);
        exact_passes += shift == 0;
    }
    hats_big_poly_free(&k);
    return ok;
}

/* With u f = 1 + w g: G = q u and F = q w. Norms are never negative. */
static bool solve_integers(solver *s, const BIGNUM *f, const BIGNUM *g, BIGNUM *F, BIGNUM *G) {
    if (BN_gcd(F, f, g, s->scratch) != 1) {
        return false;
    }
    if (!BN_is_one(F) || BN_is_zero(g) || BN_is_one(g)) {
        return give_up(s);
    }
    return BN_mod_inverse(G, f, g, s->scratch) != NULL && BN_mul(F, G, f, s->scratch) == 1 &&
           BN_div(F, NULL, F, g, s->scratch) == 1 && BN_mul_word(F, HATS_FALCON_Q) == 1 &&
           BN_mul_word(G, HATS_FALCON_Q) == 1;
}

/* `large` starts as zero. */
static bool solve(solver *s, const pair *small, pair *large) {
    const size_t size = small->first.size;
    if (size == 1) {
        return solve_integers(s, small->first.at[0], small->second.at[0], large->first.at[0],
                              large->second.at[0]);
    }
    pair norms = {0};
    pair below = {0};
    const bool ok =
        pair_new(&norms, size / 2) && pair_new(&below, size / 2) &&
        hats_big_poly_add_norm(&norms.first, &small->first, s->scratch) &&
        hats_big_poly_add_norm(&norms.second, &small->second, s->scratch) &&
        solve(s, &norms, &below) &&
        hats_big_poly_add_lifted(&large->first, &below.first, &small->second, s->scratch) &&
        hats_big_poly_add_lifted(&large->second, &below.second, &small->first, s->scratch) &&
        reduce(s, small, large);
    pair_free(&norms);
    pair_free(&below);
    return ok;
}

static bool widen(const int16_t a[N], hats_big_poly *out) {
    bool ok = true;
    for (size_t i = 0; ok && i < N; i++) {
        ok = hats_big_poly_set(out, i, a[i]);
    }
    return ok;
}

static bool narrow(solver *s, const hats_big_poly *a, int16_t out[N]) {
    bool ok = hats_big_poly_bits(a) <= 7 || give_up(s);
    for (size_t i = 0; ok && i < N; i++) {
        int64_t value;
        ok = hats_big_poly_get(a, i, 0, &value, s->scratch);
        out[i] = (int16_t)value;
    }
    return ok;
}

bool hats_falcon_solve(hats_falcon_basis *basis, bool *is_solved, hats_error *error) {
    solver s = {.scratch = BN_CTX_new()};
    pair small = {0};
    pair large = {0};
    *is_solved = s.scratch != NULL && pair_new(&small, N) && pair_new(&large, N) &&
                 widen(basis->f, &small.first) && widen(basis->g, &small.second) &&
                 solve(&s, &small, &large) && narrow(&s, &large.first, basis->F) &&
                 narrow(&s, &large.second, basis->G);
    const bool ok = *is_solved || s.is_unsolvable || hats_out_of_memory(error);
    pair_free(&small);
    pair_free(&large);
    BN_CTX_free(s.scratch);
    OPENSSL_cleanse(&s, sizeof s);
    return ok;
}
