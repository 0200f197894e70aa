/* The LDL tree of a basis, and fast Fourier sampling of short vectors with it. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_TREE_H
#define HATS_CRYPTO_FALCON_SIGNER_TREE_H

#include "crypto/falcon_signer/basis.h"
#include "crypto/falcon_signer/fft.h"

/* As secret as the key. A node of size m > 1 is its m values of L, its left subtree and its right
 * subtree, each of size m/2. A node of size 1 is a leaf: a deviation, in the real part. */
typedef struct {
    hats_complex f[HATS_FALCON_N];
    hats_complex g[HATS_FALCON_N];
    hats_complex F[HATS_FALCON_N];
    hats_complex G[HATS_FALCON_N];
    hats_complex nodes[10 * HATS_FALCON_N];
} hats_falcon_tree;

/* How many values a node of size m and its subtrees hold: m (log2 m + 1). */
static inline size_t hats_falcon_subtree_length(size_t m) {
    return m * ((size_t)__builtin_ctzll(m) + 1);
}

/* False if a leaf is outside the sampler's range, so that signing would leak the key. */
HATS_MUST_USE bool hats_falcon_tree_build(const hats_falcon_basis *basis, hats_falcon_tree *tree);

/* Draws (s1, s2) with s1 + s2 h = c modulo q. */
void hats_falcon_tree_sample(const hats_falcon_tree *tree, const uint16_t c[HATS_FALCON_N],
                             hats_falcon_sampler *sampler, void *random, int32_t s1[HATS_FALCON_N],
                             int32_t s2[HATS_FALCON_N]);

#endif
