/* A signer with the wrong distribution still makes valid signatures, and each leaks the key. A
 * right one gives a spherical Gaussian, and mistakes show along the Gram-Schmidt directions of the
 * secret basis. Those are found here by plain linear algebra, without the signer's FFT or tree. */
#include "support.h"

#include <math.h>
#include <stdio.h>

enum {
    N = HATS_FALCON_N,
    Q = HATS_FALCON_Q,
    DIMENSION = 2 * N,
    SIGNATURES = 2000,
    BATCH = 20, /* signatures projected per pass over the directions, which outgrow the cache */
};

static double directions[DIMENSION][DIMENSION];
static hats_falcon_tree tree;

/* These two loops run billions of times, and are not the code under test. */
#define UNCHECKED __attribute__((noinline, no_sanitize("address", "undefined", "thread")))

UNCHECKED static double dot(const double *a, const double *b) {
    double sums[4] = {0};
    for (size_t i = 0; i < DIMENSION; i += 4) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i + 1] * b[i + 1];
        sums[2] += a[i + 2] * b[i + 2];
        sums[3] += a[i + 3] * b[i + 3];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

UNCHECKED static void subtract_multiple(double *restrict a, const double *restrict b, double k) {
    for (size_t i = 0; i < DIMENSION; i++) {
        a[i] -= k * b[i];
    }
}

/* x^shift (a, -b) */
static void fill_row(double *row, const int16_t a[N], const int16_t b[N], size_t shift) {
    for (size_t i = 0; i < N; i++) {
        const double sign = i + shift < N ? 1 : -1;
        row[(i + shift) % N] = sign * a[i];
        row[N + (i + shift) % N] = -sign * b[i];
    }
}

static void find_directions(const hats_falcon_basis *basis) {
    for (size_t i = 0; i < N; i++) {
        size_t reversed = 0;
        for (size_t bit = 0; bit < 9; bit++) {
            reversed |= (i >> bit & 1) << (8 - bit);
        }
        fill_row(directions[i], basis->g, basis->f, reversed);
        fill_row(directions[N + i], basis->G, basis->F, reversed);
    }
    for (size_t i = 0; i < DIMENSION; i++) {
        for (size_t j = 0; j < i; j++) {
            subtract_multiple(directions[i], directions[j], dot(directions[i], directions[j]));
        }
        const double length = sqrt(dot(directions[i], directions[i]));
        for (size_t j = 0; j < DIMENSION; j++) {
            directions[i][j] /= length;
        }
    }
}

/* Signs a new point, and recovers s1 from s2 as a verifier does. `h` is in the NTT domain. */
static void sign_once(const uint16_t h[N], hats_falcon_sampler *sampler, hats_falcon_random *random,
                      hats_rng *nonces, double vector[DIMENSION]) {
    uint8_t nonce[HATS_FALCON_NONCE_SIZE];
    uint16_t c[N];
    hats_rng_fill(nonces, nonce, sizeof nonce);
    hats_falcon_hash_to_point(nonce, hats_bytes_of("message"), c);
    int32_t s1[N];
    int32_t s2[N];
    hats_falcon_tree_sample(&tree, c, sampler, random, s1, s2);
    uint16_t product[N];
    for (size_t i = 0; i < N; i++) {
        product[i] = (uint16_t)((s2[i] + Q) % Q);
    }
    hats_falcon_ntt(product);
    for (size_t i = 0; i < N; i++) {
        product[i] = (uint16_t)(product[i] * h[i] % Q);
    }
    hats_falcon_inverse_ntt(product);
    for (size_t i = 0; i < N; i++) {
        const int32_t centred = (c[i] - product[i] + Q + Q / 2) % Q - Q / 2;
        vector[i] = centred;
        vector[N + i] = s2[i];
    }
}

static bool looks_spherical(const char *label, const hats_falcon_basis *basis,
                            hats_falcon_sampler *sampler) {
    uint8_t key[HATS_FALCON_KEY_SIZE];
    uint16_t h[N];
    hats_falcon_basis_public_key(basis, key);
    REQUIRE(hats_falcon_decode_key((hats_bytes){key, sizeof key}, h));
    hats_falcon_ntt(h);

    hats_rng nonces = {h[0]};
    hats_falcon_random random = falcon_seeded_random(h[1]);
    double sums[DIMENSION] = {0};
    double squares[DIMENSION] = {0};
    for (size_t done = 0; done < SIGNATURES; done += BATCH) {
        static double vectors[BATCH][DIMENSION];
        for (size_t k = 0; k < BATCH; k++) {
            sign_once(h, sampler, &random, &nonces, vectors[k]);
        }
        for (size_t i = 0; i < DIMENSION; i++) {
            for (size_t k = 0; k < BATCH; k++) {
                const double y = dot(vectors[k], directions[i]) / HATS_FALCON_SIGMA;
                sums[i] += y;
                squares[i] += y * y;
            }
        }
    }
    double means = 0;
    double variances = 0;
    double overall = 0;
    for (size_t i = 0; i < DIMENSION; i++) {
        const double excess = (squares[i] - SIGNATURES) / sqrt(2.0 * SIGNATURES);
        means += sums[i] * sums[i] / SIGNATURES;
        variances += excess * excess;
        overall += excess / sqrt(DIMENSION);
    }
    printf("\n    %s: means %.0f, variances %.0f (800 to 1270), overall %+.1f (within 5)", label,
           means, variances, overall);
    return means > 800 && means < 1270 && variances > 800 && variances < 1270 && fabs(overall) < 5;
}

static int32_t sample_off_centre(void *random, double mu, double s) {
    return hats_falcon_sample(random, mu + 0.02, s);
}

static void shrink_leaf(hats_complex *leaf) {
    leaf->re = fmax(0.99 * leaf->re, HATS_FALCON_SIGMA_MIN);
}

static void conjugate_size_4(hats_complex *node) {
    for (size_t i = 0; i < 4; i++) {
        node[i] = complex_conjugate(node[i]);
    }
}

static void the_signer_passes_and_broken_ones_fail(void) {
    const hats_falcon_basis basis = falcon_kat_basis();
    find_directions(&basis);
    REQUIRE(hats_falcon_tree_build(&basis, &tree));
    CU_ASSERT(looks_spherical("published key", &basis, hats_falcon_sample));
    CU_ASSERT_FALSE(looks_spherical("centres off by 0.02", &basis, sample_off_centre));

    falcon_visit_nodes(tree.nodes, N, 1, shrink_leaf);
    CU_ASSERT_FALSE(looks_spherical("leaves 1% small", &basis, hats_falcon_sample));

    REQUIRE(hats_falcon_tree_build(&basis, &tree));
    falcon_visit_nodes(tree.nodes, N, 4, conjugate_size_4);
    CU_ASSERT_FALSE(looks_spherical("L conjugated at size 4", &basis, hats_falcon_sample));
}

static void the_signer_passes_with_our_own_keys(void) {
    for (size_t seed = falcon_count_from("HATS_FALCON_KEYS", 1); seed > 0; seed--) {
        hats_falcon_random random = falcon_seeded_random(seed);
        hats_falcon_basis basis;
        hats_error error;
        REQUIRE(hats_falcon_basis_draw(&random, &basis, &error));
        REQUIRE(hats_falcon_tree_build(&basis, &tree));
        find_directions(&basis);
        CU_ASSERT(looks_spherical("new key", &basis, hats_falcon_sample));
    }
}

TEST_MAIN(TEST(the_signer_passes_and_broken_ones_fail), TEST(the_signer_passes_with_our_own_keys))
