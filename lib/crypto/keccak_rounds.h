/* Keccak-f[1600] (FIPS 202, section 3.3) over the includer's type `keccak_word`: uint64_t for one
 * state, or a vector of them for several side by side. Word (x, y) is at index x + 5 y. */
#ifndef HATS_CRYPTO_KECCAK_ROUNDS_H
#define HATS_CRYPTO_KECCAK_ROUNDS_H

#include "crypto/unroll.h"

#include <stddef.h>
#include <stdint.h>

static const uint64_t keccak_iota[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static const uint8_t keccak_rho[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                       25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

#define KECCAK_ROTATE(word, bits) ((word) << (bits) | (word) >> ((64 - (bits)) & 63))

HATS_INLINE void keccak_round(const keccak_word *restrict in, keccak_word *restrict out,
                              uint64_t iota) {
    keccak_word parity[5];
    keccak_word theta[5];
    HATS_UNROLL
    for (size_t x = 0; x < 5; x++) {
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    }
    HATS_UNROLL
    for (size_t x = 0; x < 5; x++) {
        theta[x] = parity[(x + 4) % 5] ^ KECCAK_ROTATE(parity[(x + 1) % 5], 1);
    }
    HATS_UNROLL
    for (size_t y = 0; y < 5; y++) {
        keccak_word row[5];
        HATS_UNROLL
        for (size_t x = 0; x < 5; x++) {
            const size_t column = (x + 3 * y) % 5; /* pi takes (column, x) to (x, y) */
            const keccak_word word = in[column + 5 * x] ^ theta[column];
            row[x] = KECCAK_ROTATE(word, keccak_rho[column + 5 * x]);
        }
        HATS_UNROLL
        for (size_t x = 0; x < 5; x++) {
            out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
        }
    }
    out[0] ^= iota;
}

HATS_INLINE void keccak_rounds(keccak_word state[25]) {
    keccak_word even[25];
    keccak_word odd[25];
    HATS_UNROLL
    for (size_t i = 0; i < 25; i++) {
        even[i] = state[i];
    }
    for (size_t round = 0; round < 24; round += 2) {
        keccak_round(even, odd, keccak_iota[round]);
        keccak_round(odd, even, keccak_iota[round + 1]);
    }
    HATS_UNROLL
    for (size_t i = 0; i < 25; i++) {
        state[i] = even[i];
    }
}

#endif
