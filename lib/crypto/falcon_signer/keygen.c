#include "crypto/falcon_signer/basis.h"
#include "crypto/falcon_signer/fft.h"

#include <openssl/crypto.h>
#include <stdlib.h>

enum {
    N = HATS_FALCON_N,
    Q = HATS_FALCON_Q,
    DRAWS_PER_COEFFICIENT = 8
};

#define DRAW_SIGMA 1.43300980528773 /* the sum of 8 draws has deviation 1.17 sqrt(q / 2n) */
#define NORM_LIMIT 16822.4121       /* 1.17^2 q */

static void draw_polynomial(hats_falcon_random *random, int16_t a[N]) {
    for (size_t i = 0; i < N; i++) {
        int32_t sum = 0;
        for (size_t draw = 0; draw < DRAWS_PER_COEFFICIENT; draw++) {
            sum += hats_falcon_sample(random, 0, DRAW_SIGMA);
        }
        a[i] = (int16_t)sum;
    }
}

static bool is_short(const hats_falcon_basis *basis) {
    int32_t norm = 0;
    for (size_t i = 0; i < N; i++) {
        if (abs(basis->f[i]) > HATS_FALCON_SMALL_LIMIT ||
            abs(basis->g[i]) > HATS_FALCON_SMALL_LIMIT) {
            return false;
        }
        norm += basis->f[i] * basis->f[i] + basis->g[i] * basis->g[i];
    }
    return norm <= NORM_LIMIT;
}

/* Two even sums make both norms even, so that no F and G exist. */
static bool has_odd_sum(const int16_t a[N]) {
    int32_t sum = 0;
    for (size_t i = 0; i < N; i++) {
        sum += a[i];
    }
    return sum % 2 != 0;
}

/* The part of (G, -F) that is orthogonal to (g, -f) has a length that f and g alone decide. */
static bool has_short_complement(const hats_falcon_basis *basis) {
    hats_complex f[N];
    hats_complex g[N];
    hats_fft_of_integers(basis->f, f);
    hats_fft_of_integers(basis->g, g);
    double sum = 0;
    for (size_t i = 0; i < N; i++) {
        sum += (double)(Q * Q) / (complex_norm(f[i]) + complex_norm(g[i]));
    }
    OPENSSL_cleanse(f, sizeof f);
    OPENSSL_cleanse(g, sizeof g);
    return sum / N < NORM_LIMIT;
}

static bool is_worth_solving(const hats_falcon_basis *basis) {
    return is_short(basis) && (has_odd_sum(basis->f) || has_odd_sum(basis->g)) &&
           has_short_complement(basis) && hats_falcon_is_invertible(basis->f);
}

bool hats_falcon_basis_draw(hats_falcon_random *random, hats_falcon_basis *basis,
                            hats_error *error) {
    for (;;) {
        draw_polynomial(random, basis->f);
        draw_polynomial(random, basis->g);
        bool is_solved = false;
        if (is_worth_solving(basis) && !hats_falcon_solve(basis, &is_solved, error)) {
            return false;
        }
        if (is_solved && hats_falcon_basis_is_sound(basis)) {
            return true;
        }
    }
}

bool hats_falcon_generate(uint8_t secret[HATS_FALCON_SECRET_SIZE], hats_error *error) {
    hats_falcon_random random;
    hats_falcon_basis basis;
    const bool ok =
        hats_falcon_random_fresh(&random, error) && hats_falcon_basis_draw(&random, &basis, error);
    if (ok) {
        hats_falcon_basis_encode(&basis, secret);
    }
    OPENSSL_cleanse(&random, sizeof random);
    OPENSSL_cleanse(&basis, sizeof basis);
    return ok;
}
