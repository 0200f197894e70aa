/* The standard computes each node by recursion. Here whole trees are built a level at a time, so
 * that the hashes of a level share the lanes. */
#include "crypto/fips_signer/slh_dsa.h"

#include "crypto/fips_signer/declassify.h"
#include "crypto/fips_signer/wipe.h"
#include "crypto/unroll.h"
#include "crypto/wots.h"

enum {
    XMSS_LEAVES = 1 << SLH_XMSS_HEIGHT,
    FORS_LEAVES = 1 << SLH_A,
    FORS_TREES_AT_ONCE = 4, /* so that all but the top two levels fill 16 lanes */
    QUEUE_SIZE = 48         /* a multiple of every back end's width */
};

typedef struct {
    uint8_t bytes[SLH_N];
} node;

/* A key at work, and the hashes of one block that wait for the lanes. */
typedef struct {
    _Alignas(HATS_VECTOR_ALIGNMENT) uint8_t inputs[QUEUE_SIZE][HATS_SHA256_BLOCK];
    uint8_t digests[QUEUE_SIZE][HATS_HASH_SIZE];
    hats_sha256_job jobs[QUEUE_SIZE];
    void *outputs[QUEUE_SIZE];
    size_t count;
    const hats_backend *backend;
    const uint8_t *secret_seed;
    uint32_t seed_state[8];
} hasher;

static void start(hasher *h, const hats_backend *backend, const uint8_t *secret) {
    h->count = 0;
    h->backend = backend;
    h->secret_seed = secret;
    hats_slh_seed_state(secret + HATS_SLH_DSA_PUBLIC_OFFSET, h->seed_state);
    for (size_t i = 0; i < QUEUE_SIZE; i++) {
        h->jobs[i] = (hats_sha256_job){h->seed_state, h->inputs[i], h->digests[i]};
    }
}

static void flush(hasher *h) {
    hats_sha256_finish_on(h->backend, h->jobs, h->count, 1);
    for (size_t i = 0; i < h->count; i++) {
        memcpy(h->outputs[i], h->digests[i], SLH_N);
    }
    h->count = 0;
}

/* PRF, F or H of section 11.2.1, on one or two nodes. They are read at once; `out` is written at
 * some time up to the next flush. */
HATS_INLINE void queue(hasher *h, hats_slh_place place, hats_slh_address_type type, uint32_t upper,
                       uint32_t lower, const void *nodes, size_t count, void *out) {
    uint8_t *input = h->inputs[h->count];
    hats_slh_address(input, place, type, upper, lower);
    memcpy(input + SLH_ADDRESS_SIZE, nodes, count * SLH_N);
    hats_slh_pad(input, SLH_ADDRESS_SIZE + count * SLH_N);
    h->outputs[h->count++] = out;
    if (h->count == QUEUE_SIZE) {
        flush(h);
    }
}

/* Replaces `count` nodes, the first at index `first` of the level below `height`, with their
 * parents. */
static void join_pairs(hasher *h, hats_slh_place place, hats_slh_address_type type, uint32_t height,
                       uint32_t first, node *nodes, uint32_t count) {
    for (uint32_t i = 0; i < count / 2; i++) {
        queue(h, place, type, height, first / 2 + i, &nodes[2 * i], 2, &nodes[i]);
    }
    flush(h);
}

/* Algorithm 16 for `count` trees from `first`. It also gives their roots. */
static void sign_fors_trees(hasher *h, hats_slh_place place, const uint8_t indices[SLH_K],
                            uint32_t first, uint32_t count, uint8_t *signature, uint8_t *roots) {
    node nodes[FORS_TREES_AT_ONCE * FORS_LEAVES];
    const uint32_t first_leaf = first * FORS_LEAVES;
    const uint32_t leaves = count * FORS_LEAVES;
    for (uint32_t i = 0; i < leaves; i++) {
        queue(h, place, SLH_FORS_PRF, 0, first_leaf + i, h->secret_seed, 1, &nodes[i]);
    }
    flush(h);
    for (uint32_t tree = 0; tree < count; tree++) {
        memcpy(signature + (first + tree) * SLH_FORS_TREE_SIZE,
               &nodes[tree * FORS_LEAVES + indices[first + tree]], SLH_N);
    }
    for (uint32_t i = 0; i < leaves; i++) {
        queue(h, place, SLH_FORS_TREE, 0, first_leaf + i, &nodes[i], 1, &nodes[i]);
    }
    flush(h);
    for (uint32_t k = 0; k < SLH_A; k++) {
        for (uint32_t tree = 0; tree < count; tree++) {
            const uint32_t leaf = tree * FORS_LEAVES + indices[first + tree];
            memcpy(signature + (first + tree) * SLH_FORS_TREE_SIZE + (1 + k) * SLH_N,
                   &nodes[(leaf >> k) ^ 1], SLH_N);
        }
        join_pairs(h, place, SLH_FORS_TREE, k + 1, first_leaf >> k, nodes, leaves >> k);
    }
    memcpy(roots + first * SLH_N, nodes, count * SLH_N);
}

/* Algorithm 16. It returns the FORS public key. */
static node sign_fors(hasher *h, hats_slh_place place, const uint8_t indices[SLH_K],
                      uint8_t *signature) {
    uint8_t input[WOTS_INPUT_BLOCKS * HATS_SHA256_BLOCK];
    for (uint32_t first = 0; first < SLH_K; first += FORS_TREES_AT_ONCE) {
        const uint32_t left = SLH_K - first;
        sign_fors_trees(h, place, indices, first,
                        left < FORS_TREES_AT_ONCE ? left : FORS_TREES_AT_ONCE, signature,
                        input + SLH_ADDRESS_SIZE);
    }
    uint8_t digest[HATS_HASH_SIZE];
    const hats_sha256_job job = {h->seed_state, input, digest};
    hats_slh_address(input, place, SLH_FORS_ROOTS, 0, 0);
    hats_sha256_finish_on(h->backend, &job, 1,
                          hats_slh_pad(input, SLH_ADDRESS_SIZE + SLH_K * SLH_N));
    node key;
    memcpy(&key, digest, SLH_N);
    return key;
}

/* Queues the secret starts of the chains of `place`'s WOTS+ key. */
static void queue_chain_starts(hasher *h, hats_slh_place place, uint8_t *nodes) {
    for (uint32_t i = 0; i < SLH_LEN; i++) {
        queue(h, place, SLH_WOTS_PRF, i, 0, h->secret_seed, 1, nodes + i * SLH_N);
    }
}

/* Algorithm 5 from the start of each chain, for as many steps as `lengths` gives it. */
static void walk_chains(hasher *h, hats_slh_place place, const uint8_t lengths[SLH_LEN],
                        uint8_t *nodes) {
    for (uint32_t step = 0; step < SLH_W - 1; step++) {
        for (uint32_t i = 0; i < SLH_LEN; i++) {
            if (step < lengths[i]) {
                queue(h, place, SLH_WOTS_HASH, i, step, nodes + i * SLH_N, 1, nodes + i * SLH_N);
            }
        }
        flush(h);
    }
}

/* Algorithm 7. */
static void sign_wots(hasher *h, hats_slh_place place, node message, uint8_t *signature) {
    uint8_t digits[SLH_LEN];
    hats_slh_wots_digits(message.bytes, digits);
    queue_chain_starts(h, place, signature);
    flush(h);
    walk_chains(h, place, digits, signature);
}

/* Takes every chain of the keys of `place`'s tree from its start to its end. */
static void finish_chains(hasher *h, hats_slh_place place, hats_wots keys[XMSS_LEAVES]) {
    if (h->backend->sha256.width == 0) {
        uint8_t lengths[SLH_LEN];
        memset(lengths, SLH_W - 1, sizeof lengths);
        for (place.leaf = 0; place.leaf < XMSS_LEAVES; place.leaf++) {
            walk_chains(h, place, lengths, keys[place.leaf].input + SLH_ADDRESS_SIZE);
        }
        return;
    }
    uint16_t chains[XMSS_LEAVES * SLH_LEN];
    for (place.leaf = 0; place.leaf < XMSS_LEAVES; place.leaf++) {
        memcpy(keys[place.leaf].seed_state, h->seed_state, sizeof h->seed_state);
        hats_wots_set_place(&keys[place.leaf], place);
        for (size_t i = 0; i < SLH_LEN; i++) {
            chains[place.leaf * SLH_LEN + i] = hats_wots_chain(place.leaf, i, 0);
        }
    }
    h->backend->sha256.run_chains(keys, chains, HATS_COUNT(chains));
}

/* Algorithm 6 for each leaf of `place`'s tree. */
static void make_leaves(hasher *h, hats_slh_place place, node leaves[XMSS_LEAVES]) {
    hats_wots keys[XMSS_LEAVES];
    for (place.leaf = 0; place.leaf < XMSS_LEAVES; place.leaf++) {
        queue_chain_starts(h, place, keys[place.leaf].input + SLH_ADDRESS_SIZE);
    }
    flush(h);
    finish_chains(h, place, keys);

    hats_sha256_job jobs[XMSS_LEAVES];
    uint8_t digests[XMSS_LEAVES][HATS_HASH_SIZE];
    for (place.leaf = 0; place.leaf < XMSS_LEAVES; place.leaf++) {
        uint8_t *input = keys[place.leaf].input;
        hats_slh_address(input, place, SLH_WOTS_PK, 0, 0);
        hats_slh_pad(input, SLH_ADDRESS_SIZE + SLH_LEN * SLH_N);
        jobs[place.leaf] = (hats_sha256_job){h->seed_state, input, digests[place.leaf]};
    }
    hats_sha256_finish_on(h->backend, jobs, XMSS_LEAVES, WOTS_INPUT_BLOCKS);
    for (size_t i = 0; i < XMSS_LEAVES; i++) {
        memcpy(&leaves[i], digests[i], SLH_N);
    }
}

/* Algorithm 9 for the root of `place`'s tree, and algorithm 10's path from its leaf. */
static node build_tree(hasher *h, hats_slh_place place, uint8_t path[SLH_XMSS_HEIGHT * SLH_N]) {
    node nodes[XMSS_LEAVES];
    make_leaves(h, place, nodes);
    for (uint32_t k = 0; k < SLH_XMSS_HEIGHT; k++) {
        memcpy(path + k * SLH_N, &nodes[(place.leaf >> k) ^ 1], SLH_N);
        join_pairs(h, place, SLH_TREE, k + 1, 0, nodes, (uint32_t)XMSS_LEAVES >> k);
    }
    return nodes[0];
}

HATS_OWN_FRAME static void generate(const hats_backend *backend, uint8_t *secret) {
    hasher h;
    uint8_t unused_path[SLH_XMSS_HEIGHT * SLH_N];
    start(&h, backend, secret);
    const node root = build_tree(&h, (hats_slh_place){.layer = SLH_D - 1}, unused_path);
    memcpy(secret + HATS_SLH_DSA_SEED_SIZE, &root, SLH_N);
}

void hats_slh_dsa_generate(const hats_backend *backend, uint8_t secret[HATS_SLH_DSA_SECRET_SIZE]) {
    generate(backend, secret);
    hats_wipe_stack();
}

/* Starts the inner or the outer hash of HMAC (FIPS 198-1). */
static void start_hmac(hats_sha256_state *sha, const uint8_t key[SLH_N], uint8_t pad) {
    uint8_t block[HATS_SHA256_BLOCK];
    memset(block, pad, sizeof block);
    for (size_t i = 0; i < SLH_N; i++) {
        block[i] ^= key[i];
    }
    hats_sha256_init(sha);
    hats_sha256_update(sha, block, sizeof block);
}

/* PRF_msg of section 11.2.1, with the M' of algorithm 22. */
static void make_randomiser(const uint8_t key[SLH_N], const uint8_t *random,
                            const hats_signature_check *signed_as, uint8_t out[SLH_N]) {
    uint8_t digest[HATS_HASH_SIZE];
    hats_sha256_state sha;
    start_hmac(&sha, key, 0x36);
    hats_sha256_update(&sha, random, HATS_SLH_DSA_RANDOM_SIZE);
    hats_slh_absorb_message(&sha, signed_as);
    hats_sha256_final(&sha, digest);
    start_hmac(&sha, key, 0x5c);
    hats_sha256_update(&sha, digest, sizeof digest);
    hats_sha256_final(&sha, digest);
    memcpy(out, digest, SLH_N);
}

/* Algorithms 19 and 12. `signed_as` is what a verifier will be given, `signature` included. */
HATS_OWN_FRAME static void sign(const hats_backend *backend, const uint8_t *secret,
                                const hats_signature_check *signed_as, const uint8_t *random,
                                uint8_t *signature) {
    make_randomiser(secret + SLH_N, random, signed_as, signature);
    hats_declassify(HATS_PUBLISHED_RANDOMISER, signature, SLH_N);
    uint8_t indices[SLH_K];
    hats_slh_place place = hats_slh_digest(signed_as, indices);

    hasher h;
    start(&h, backend, secret);
    node root = sign_fors(&h, place, indices, signature + SLH_FORS_OFFSET);
    for (; place.layer < SLH_D; place = hats_slh_place_above(place)) {
        uint8_t *xmss = signature + SLH_HYPERTREE_OFFSET + place.layer * SLH_XMSS_SIZE;
        hats_declassify(HATS_PUBLISHED_ROOT, &root, sizeof root);
        sign_wots(&h, place, root, xmss);
        root = build_tree(&h, place, xmss + SLH_LEN * SLH_N);
    }
}

void hats_slh_dsa_sign(const hats_backend *backend, const uint8_t secret[HATS_SLH_DSA_SECRET_SIZE],
                       hats_bytes context, hats_bytes message,
                       const uint8_t random[HATS_SLH_DSA_RANDOM_SIZE],
                       uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE]) {
    const hats_signature_check signed_as = {
        .family = HATS_SLH_DSA_128F,
        .key = {secret + HATS_SLH_DSA_PUBLIC_OFFSET, HATS_SLH_DSA_KEY_SIZE},
        .message = message,
        .context = context,
        .signature = {signature, HATS_SLH_DSA_SIGNATURE_SIZE},
    };
    sign(backend, secret, &signed_as, random, signature);
    hats_wipe_stack();
}
