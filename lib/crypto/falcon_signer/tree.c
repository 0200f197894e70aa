#include "crypto/falcon_signer/tree.h"

#include <math.h>
#include <openssl/crypto.h>

enum {
    N = HATS_FALCON_N
};

static bool make_leaf(hats_complex diagonal, hats_complex *leaf) {
    *leaf = (hats_complex){HATS_FALCON_SIGMA / sqrt(diagonal.re), 0};
    return leaf->re >= HATS_FALCON_SIGMA_MIN && leaf->re <= HATS_FALCON_SIGMA_MAX;
}

static bool make_subtree(hats_complex *diagonal, size_t m, hats_complex *node, hats_complex *spare);

/* Decomposes the matrix with rows (a, b) and (b*, c), whose diagonal is real. It overwrites a and
 * 2m values at `spare`. */
static bool make_node(hats_complex *a, const hats_complex *b, const hats_complex *c, size_t m,
                      hats_complex *node, hats_complex *spare) {
    hats_complex *remainder = spare;
    for (size_t i = 0; i < m; i++) {
        node[i] = complex_scale(complex_conjugate(b[i]), 1 / a[i].re);
        remainder[i] = (hats_complex){c[i].re - complex_norm(b[i]) / a[i].re, 0};
    }
    hats_complex *left = node + m;
    hats_complex *right = left + hats_falcon_subtree_length(m / 2);
    return make_subtree(a, m, left, spare + m) && make_subtree(remainder, m, right, spare + m);
}

/* The child that comes of one diagonal entry, of size m, of its parent. */
static bool make_subtree(hats_complex *diagonal, size_t m, hats_complex *node,
                         hats_complex *spare) {
    if (m == 2) {
        return make_leaf(diagonal[0], node);
    }
    hats_fft_split(diagonal, diagonal, m);
    return make_node(diagonal, diagonal + m / 2, diagonal, m / 2, node, spare);
}

bool hats_falcon_tree_build(const hats_falcon_basis *basis, hats_falcon_tree *tree) {
    hats_fft_of_integers(basis->f, tree->f);
    hats_fft_of_integers(basis->g, tree->g);
    hats_fft_of_integers(basis->F, tree->F);
    hats_fft_of_integers(basis->G, tree->G);
    struct {
        hats_complex a[N];
        hats_complex b[N];
        hats_complex c[N];
        hats_complex spare[2 * N];
    } gram;
    for (size_t i = 0; i < N; i++) {
        gram.a[i] = complex_inner(tree->g[i], tree->f[i], tree->g[i], tree->f[i]);
        gram.b[i] = complex_inner(tree->g[i], tree->f[i], tree->G[i], tree->F[i]);
        gram.c[i] = complex_inner(tree->G[i], tree->F[i], tree->G[i], tree->F[i]);
    }
    const bool ok = make_node(gram.a, gram.b, gram.c, N, tree->nodes, gram.spare);
    OPENSSL_cleanse(&gram, sizeof gram);
    return ok;
}

typedef struct {
    hats_falcon_sampler *sampler;
    void *random;
} dice;

/* Replaces the target (t0, t1), m values each, by integer polynomials (z0, z1) drawn near it. It
 * overwrites 2m values at `spare`. */
static void sample(const dice *d, const hats_complex *node, hats_complex *t, size_t m,
                   hats_complex *spare) {
    hats_complex *t0 = t;
    hats_complex *t1 = t + m;
    if (m == 1) {
        *t0 = (hats_complex){d->sampler(d->random, t0->re, node->re), 0};
        *t1 = (hats_complex){d->sampler(d->random, t1->re, node->re), 0};
        return;
    }
    const hats_complex *left = node + m;
    const hats_complex *right = left + hats_falcon_subtree_length(m / 2);
    hats_complex *z1 = spare;
    hats_fft_split(t1, z1, m);
    sample(d, right, z1, m / 2, spare + m);
    hats_fft_merge(z1, z1, m);
    for (size_t i = 0; i < m; i++) {
        t0[i] = complex_add(t0[i], complex_multiply(complex_subtract(t1[i], z1[i]), node[i]));
        t1[i] = z1[i];
    }
    hats_fft_split(t0, t0, m);
    sample(d, left, t0, m / 2, spare);
    hats_fft_merge(t0, t0, m);
}

/* z0 a + z1 b, as integer coefficients. */
static void combine(const hats_complex z[2 * N], const hats_complex a[N], const hats_complex b[N],
                    hats_complex spare[N], int32_t out[N]) {
    for (size_t i = 0; i < N; i++) {
        spare[i] = complex_add(complex_multiply(z[i], a[i]), complex_multiply(z[N + i], b[i]));
    }
    hats_fft_inverse(spare, N);
    for (size_t i = 0; i < N; i++) {
        out[i] = (int32_t)lround(spare[i].re);
    }
}

void hats_falcon_tree_sample(const hats_falcon_tree *tree, const uint16_t c[HATS_FALCON_N],
                             hats_falcon_sampler *sampler, void *random, int32_t s1[HATS_FALCON_N],
                             int32_t s2[HATS_FALCON_N]) {
    hats_complex t[2 * N];
    hats_complex spare[2 * N];
    for (size_t i = 0; i < N; i++) {
        t[i] = (hats_complex){c[i], 0};
    }
    hats_fft_forward(t, N);
    for (size_t i = 0; i < N; i++) {
        const hats_complex c_over_q = complex_scale(t[i], 1.0 / HATS_FALCON_Q);
        t[i] = complex_scale(complex_multiply(c_over_q, tree->F[i]), -1);
        t[N + i] = complex_multiply(c_over_q, tree->f[i]);
    }
    sample(&(dice){sampler, random}, tree->nodes, t, N, spare);
    combine(t, tree->g, tree->G, spare, s1);
    combine(t, tree->f, tree->F, spare, s2);
    for (size_t i = 0; i < N; i++) {
        s1[i] = c[i] - s1[i];
    }
    OPENSSL_cleanse(t, sizeof t);
    OPENSSL_cleanse(spare, sizeof spare);
}
