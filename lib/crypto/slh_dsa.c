#define OPENSSL_SUPPRESS_DEPRECATED
#include "crypto/slh_dsa.h"

#include "crypto/unroll.h"

#include <openssl/sha.h>

_Static_assert(SLH_HYPERTREE_OFFSET + SLH_D * SLH_XMSS_SIZE == HATS_SLH_DSA_SIGNATURE_SIZE,
               "table 2");

/* What the hashes of one signature have in common. */
typedef struct {
    uint32_t seed_state[8];
    hats_slh_place place;
} context;

void hats_slh_seed_state(const uint8_t seed[SLH_N], uint32_t state[8]) {
    uint8_t block[HATS_SHA256_BLOCK] = {0};
    memcpy(block, seed, SLH_N);
    SHA256_CTX sha;
    SHA256_Init(&sha);
    SHA256_Transform(&sha, block);
    memcpy(state, sha.h, sizeof sha.h);
}

/* F, H and T of section 11.2.1, which differ only in how many nodes they take. */
HATS_INLINE void hash(const context *c, hats_slh_address_type type, uint32_t upper, uint32_t lower,
                      const uint8_t *nodes, size_t count, uint8_t out[SLH_N]) {
    uint8_t input[10 * HATS_SHA256_BLOCK];
    hats_slh_address(input, c->place, type, upper, lower);
    memcpy(input + SLH_ADDRESS_SIZE, nodes, count * SLH_N);
    const size_t blocks = hats_slh_pad(input, SLH_ADDRESS_SIZE + count * SLH_N);
    SHA256_CTX sha;
    memcpy(sha.h, c->seed_state, sizeof sha.h);
    for (size_t i = 0; i < blocks; i++) {
        SHA256_Transform(&sha, input + i * HATS_SHA256_BLOCK);
    }
    for (size_t i = 0; i < SLH_N / 4; i++) {
        hats_put_be32(out + 4 * i, sha.h[i]);
    }
}

/* Algorithm 4. */
static void base_2b(const uint8_t *in, uint32_t b, uint8_t *out, size_t count) {
    uint32_t total = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        if (bits < b) {
            total = total << 8 | *in++;
            bits += 8;
        }
        bits -= b;
        out[i] = (uint8_t)(total >> bits & ((1U << b) - 1));
    }
}

void hats_slh_wots_digits(const uint8_t message[SLH_N], uint8_t digits[SLH_LEN]) {
    uint32_t checksum = 0;
    for (size_t i = 0; i < SLH_N; i++) {
        digits[2 * i] = message[i] / SLH_W;
        digits[2 * i + 1] = message[i] % SLH_W;
        checksum += 2U * (SLH_W - 1) - digits[2 * i] - digits[2 * i + 1];
    }
    for (size_t i = SLH_LEN; i-- > 2 * SLH_N; checksum /= SLH_W) {
        digits[i] = checksum % SLH_W;
    }
}

void hats_slh_absorb_message(hats_sha256_state *sha, const hats_signature_check *check) {
    const uint8_t domain[2] = {0, (uint8_t)check->context.size};
    hats_sha256_update(sha, domain, sizeof domain);
    hats_sha256_update(sha, check->context.data, check->context.size);
    hats_sha256_update(sha, check->message.data, check->message.size);
}

/* H_msg of section 11.2.1. It writes two whole blocks of MGF1. */
static void hash_message(const hats_signature_check *check, uint8_t out[2 * HATS_HASH_SIZE]) {
    uint8_t seed[2 * SLH_N + HATS_HASH_SIZE + 4];
    memcpy(seed, check->signature.data, SLH_N);
    memcpy(seed + SLH_N, check->key.data, SLH_N);

    hats_sha256_state sha;
    hats_sha256_init(&sha);
    hats_sha256_update(&sha, check->signature.data, SLH_N);
    hats_sha256_update(&sha, check->key.data, 2 * SLH_N);
    hats_slh_absorb_message(&sha, check);
    hats_sha256_final(&sha, seed + 2 * SLH_N);
    for (uint32_t counter = 0; counter < 2; counter++) {
        hats_put_be32(seed + sizeof seed - 4, counter);
        hats_sha256(seed, sizeof seed, out + counter * HATS_HASH_SIZE);
    }
}

hats_slh_place hats_slh_digest(const hats_signature_check *check, uint8_t indices[SLH_K]) {
    const size_t md_size = (SLH_K * SLH_A + 7) / 8;
    const uint64_t tree_count = (uint64_t)1 << ((SLH_D - 1) * SLH_XMSS_HEIGHT);
    uint8_t digest[2 * HATS_HASH_SIZE];
    hash_message(check, digest);
    base_2b(digest, SLH_A, indices, SLH_K);
    return (hats_slh_place){.tree = hats_load_be(digest + md_size, 8) % tree_count,
                            .leaf = digest[md_size + 8] % (1U << SLH_XMSS_HEIGHT)};
}

/* The loop of algorithms 11 and 17: replaces the leaf `node`, at `index`, with its tree's root. */
static void climb(const context *c, hats_slh_address_type type, uint32_t index, uint32_t height,
                  const uint8_t *path, uint8_t node[SLH_N]) {
    for (uint32_t k = 0; k < height; k++, index /= 2) {
        uint8_t pair[2][SLH_N];
        memcpy(pair[index % 2], node, SLH_N);
        memcpy(pair[1 - index % 2], path + k * SLH_N, SLH_N);
        hash(c, type, k + 1, index / 2, (const uint8_t *)pair, 2, node);
    }
}

/* Algorithm 17. */
static void fors_pk_from_sig(const context *c, const uint8_t *signature,
                             const uint8_t indices[SLH_K], uint8_t pk[SLH_N]) {
    uint8_t roots[SLH_K * SLH_N];
    for (uint32_t i = 0; i < SLH_K; i++) {
        const uint8_t *tree = signature + i * SLH_FORS_TREE_SIZE;
        const uint32_t index = (i << SLH_A) + indices[i];
        hash(c, SLH_FORS_TREE, 0, index, tree, 1, roots + i * SLH_N);
        climb(c, SLH_FORS_TREE, index, SLH_A, tree + SLH_N, roots + i * SLH_N);
    }
    hash(c, SLH_FORS_ROOTS, 0, 0, roots, SLH_K, pk);
}

/* Algorithms 8 and 5: replaces the message `node` with the key that would have signed it. */
static void wots_pk_from_sig(const context *c, const uint8_t *signature, uint8_t node[SLH_N]) {
    uint8_t digits[SLH_LEN];
    uint8_t ends[SLH_LEN * SLH_N];
    hats_slh_wots_digits(node, digits);
    memcpy(ends, signature, sizeof ends);
    for (uint32_t i = 0; i < SLH_LEN; i++) {
        for (uint32_t step = digits[i]; step < SLH_W - 1; step++) {
            hash(c, SLH_WOTS_HASH, i, step, ends + i * SLH_N, 1, ends + i * SLH_N);
        }
    }
    hash(c, SLH_WOTS_PK, 0, 0, ends, SLH_LEN, node);
}

/* Algorithms 20, 13 and 11. */
static bool verify(const hats_signature_check *check) {
    const uint8_t *signature = check->signature.data;
    uint8_t indices[SLH_K];
    uint8_t node[SLH_N];
    context c = {.place = hats_slh_digest(check, indices)};
    hats_slh_seed_state(check->key.data, c.seed_state);
    fors_pk_from_sig(&c, signature + SLH_FORS_OFFSET, indices, node);
    for (; c.place.layer < SLH_D; c.place = hats_slh_place_above(c.place)) {
        const uint8_t *xmss = signature + SLH_HYPERTREE_OFFSET + c.place.layer * SLH_XMSS_SIZE;
        wots_pk_from_sig(&c, xmss, node);
        climb(&c, SLH_TREE, c.place.leaf, SLH_XMSS_HEIGHT, xmss + SLH_LEN * SLH_N, node);
    }
    return memcmp(node, check->key.data + SLH_N, SLH_N) == 0;
}

void hats_slh_dsa_verify(const hats_task *tasks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tasks[i].check->holds = verify(tasks[i].check);
    }
}
