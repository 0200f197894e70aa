/* SHA-256 at the level of blocks (FIPS 180-4). */
#ifndef HATS_CRYPTO_SHA256_BLOCKS_H
#define HATS_CRYPTO_SHA256_BLOCKS_H

#include "crypto/backend.h"
#include "crypto/words.h"

enum {
    HATS_SHA256_BLOCK = 64
};

extern const uint32_t hats_sha256_initial[8];
extern const uint32_t hats_sha256_k[64];

/* How many blocks `size` bytes make with their padding. */
static inline size_t hats_sha256_blocks(size_t size) {
    return (size + 8) / HATS_SHA256_BLOCK + 1;
}

/* Pads the last `size` bytes of a message of `total` bytes, under 2^29, and returns their number of
 * blocks. */
static inline size_t hats_sha256_pad(uint8_t *input, size_t size, size_t total) {
    const size_t blocks = hats_sha256_blocks(size);
    memset(input + size, 0, blocks * HATS_SHA256_BLOCK - size);
    input[size] = 0x80;
    hats_put_be32(input + blocks * HATS_SHA256_BLOCK - 4, (uint32_t)(8 * total));
    return blocks;
}

/* One job after another, with OpenSSL. */
hats_sha256_finish hats_sha256_finish_each;

/* In the lanes of `backend`, if it has any, as far as the jobs fill them. */
void hats_sha256_finish_on(const hats_backend *backend, const hats_sha256_job *jobs, size_t count,
                           size_t blocks);

#endif
