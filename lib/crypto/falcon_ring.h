/* What Falcon-512's signer shares with its verifier: the ring, the hash and the decoders. */
#ifndef HATS_CRYPTO_FALCON_RING_H
#define HATS_CRYPTO_FALCON_RING_H

#include "base/bytes.h"

enum {
    HATS_FALCON_N = 512,
    HATS_FALCON_Q = 12289,
    HATS_FALCON_BOUND = 34034726,
    HATS_FALCON_NONCE_SIZE = 40
};

/* Values are in 0..q-1 going in and coming out; between the two, products are taken value by value
 * modulo q. */
void hats_falcon_ntt(uint16_t a[512]);
void hats_falcon_inverse_ntt(uint16_t a[512]);

void hats_falcon_hash_to_point(const uint8_t nonce[40], hats_bytes message, uint16_t c[512]);

/* A signature may be in the compressed or the padded form. On false the outputs hold rubbish. */
HATS_MUST_USE bool hats_falcon_decode_key(hats_bytes key, uint16_t h[512]);
HATS_MUST_USE bool hats_falcon_decode_signature(hats_bytes signature, uint8_t nonce[40],
                                                int16_t s2[512]);

#endif
