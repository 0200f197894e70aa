/* SLH-DSA-SHA2-128f verification (FIPS 205): the portable code, and the parts that vector code
 * and the signer share. */
#ifndef HATS_CRYPTO_SLH_DSA_H
#define HATS_CRYPTO_SLH_DSA_H

#include "crypto/sha256_blocks.h"

/* Table 2, and the sizes in bytes that follow from it. */
enum {
    SLH_N = 16,
    SLH_D = 22,          /* layers of the hypertree */
    SLH_XMSS_HEIGHT = 3, /* h' */
    SLH_A = 6,           /* height of a FORS tree */
    SLH_K = 33,          /* FORS trees */
    SLH_W = 16,
    SLH_LEN = 35, /* WOTS+ chains */

    SLH_ADDRESS_SIZE = 22,
    SLH_FORS_TREE_SIZE = (1 + SLH_A) * SLH_N,
    SLH_XMSS_SIZE = (SLH_LEN + SLH_XMSS_HEIGHT) * SLH_N,
    SLH_FORS_OFFSET = SLH_N,
    SLH_HYPERTREE_OFFSET = SLH_FORS_OFFSET + SLH_K * SLH_FORS_TREE_SIZE
};

typedef enum {
    SLH_WOTS_HASH = 0,
    SLH_WOTS_PK = 1,
    SLH_TREE = 2,
    SLH_FORS_TREE = 3,
    SLH_FORS_ROOTS = 4,
    SLH_WOTS_PRF = 5,
    SLH_FORS_PRF = 6
} hats_slh_address_type;

/* A leaf of the hypertree. */
typedef struct {
    uint64_t tree;
    uint32_t leaf;
    uint32_t layer;
} hats_slh_place;

/* The leaf that signs the root of `place`'s tree. */
static inline hats_slh_place hats_slh_place_above(hats_slh_place place) {
    return (hats_slh_place){place.tree >> SLH_XMSS_HEIGHT,
                            (uint32_t)(place.tree % (1U << SLH_XMSS_HEIGHT)), place.layer + 1};
}

/* The compressed address of section 11.2. `upper` is the chain or the tree height, and `lower` the
 * step in the chain or the tree index. */
static inline void hats_slh_address(uint8_t out[SLH_ADDRESS_SIZE], hats_slh_place place,
                                    hats_slh_address_type type, uint32_t upper, uint32_t lower) {
    out[0] = (uint8_t)place.layer;
    hats_put_be32(out + 1, (uint32_t)(place.tree >> 32));
    hats_put_be32(out + 5, (uint32_t)place.tree);
    out[9] = (uint8_t)type;
    hats_put_be32(out + 10, type == SLH_TREE ? 0 : place.leaf);
    hats_put_be32(out + 14, upper);
    hats_put_be32(out + 18, lower);
}

/* Every F, H and T starts with the block of PK.seed and zeros; this is SHA-256's state after it. */
void hats_slh_seed_state(const uint8_t seed[SLH_N], uint32_t state[8]);

/* Ends the `size` bytes that follow the seed's block with SHA-256's padding, and returns how many
 * blocks that makes. */
static inline size_t hats_slh_pad(uint8_t *input, size_t size) {
    return hats_sha256_pad(input, size, HATS_SHA256_BLOCK + size);
}

/* The M' of algorithms 22 and 24. */
void hats_slh_absorb_message(hats_sha256_state *sha, const hats_signature_check *check);

/* Algorithm 20, steps 7 to 13: the leaf, and the index in each FORS tree, that a message picks. */
hats_slh_place hats_slh_digest(const hats_signature_check *check, uint8_t indices[SLH_K]);

/* Algorithm 8, steps 1 to 7: the digits of `message` and of their checksum. */
void hats_slh_wots_digits(const uint8_t message[SLH_N], uint8_t digits[SLH_LEN]);

void hats_slh_dsa_verify(const hats_task *tasks, size_t count);

/* The same in the SHA-256 lanes of `backend`, for up to HATS_GROUP_MAX checks. */
void hats_slh_dsa_verify_together(const hats_backend *backend, const hats_task *tasks,
                                  size_t count);

#endif
