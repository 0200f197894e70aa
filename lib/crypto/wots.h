/* WOTS+ chains as the SHA-256 lanes take them. Nine in ten of SLH-DSA's hashes are steps of these.
 *
 * A step hashes one block after the seed's. In big-endian words it is:
 *   0..3    the layer, tree, type and key pair: the same for all chains of a signature
 *   4       chain << 16
 *   5..9    the step's number in 16 bits, the 16 bytes of the node, and 0x8000
 *   10..15  zeros, and the length */
#ifndef HATS_CRYPTO_WOTS_H
#define HATS_CRYPTO_WOTS_H

#include "crypto/slh_dsa.h"

enum {
    WOTS_STEP_BITS = 8 * (HATS_SHA256_BLOCK + SLH_ADDRESS_SIZE + SLH_N),
    WOTS_INPUT_BLOCKS = 10
};

/* One WOTS+ signature on its way to a public key. */
typedef struct hats_wots {
    _Alignas(HATS_VECTOR_ALIGNMENT) uint32_t seed_state[8];
    uint32_t address[4]; /* words 0..3 */
    /* What T will hash: an address, the node of each chain, and padding. */
    _Alignas(HATS_VECTOR_ALIGNMENT) uint8_t input[WOTS_INPUT_BLOCKS * HATS_SHA256_BLOCK];
} hats_wots;

static inline void hats_wots_set_place(hats_wots *wots, hats_slh_place place) {
    hats_slh_address(wots->input, place, SLH_WOTS_HASH, 0, 0);
    for (size_t word = 0; word < HATS_COUNT(wots->address); word++) {
        wots->address[word] = hats_be32(wots->input + 4 * word);
    }
}

/* Names a chain of one of up to 16 signatures, and the step at which it starts. */
static inline uint16_t hats_wots_chain(size_t signature, size_t index, uint32_t first_step) {
    return (uint16_t)(signature << 12 | index << 4 | first_step);
}

static inline uint32_t hats_chain_signature(uint16_t chain) {
    return (uint32_t)chain >> 12;
}

static inline uint32_t hats_chain_index(uint16_t chain) {
    return (uint32_t)chain >> 4 & 0xff;
}

static inline uint32_t hats_chain_first_step(uint16_t chain) {
    return (uint32_t)chain & 0xf;
}

static inline uint8_t *hats_chain_node(hats_wots *signatures, uint16_t chain) {
    return signatures[hats_chain_signature(chain)].input + SLH_ADDRESS_SIZE +
           hats_chain_index(chain) * SLH_N;
}

#endif
