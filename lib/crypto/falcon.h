/* Falcon-512 verification (round 3, specification v1.2): the portable code. */
#ifndef HATS_CRYPTO_FALCON_H
#define HATS_CRYPTO_FALCON_H

#include "crypto/backend.h"
#include "crypto/falcon_ring.h"

enum {
    FALCON_SAMPLE_LIMIT = 5 * HATS_FALCON_Q /* HashToPoint skips numbers from here up */
};

/* h in the NTT domain, in the order and range of the back end that made it. */
typedef struct {
    _Alignas(HATS_VECTOR_ALIGNMENT) uint32_t h[HATS_FALCON_N];
} hats_falcon_expanded_key;

bool hats_falcon_expand_key(hats_bytes encoded, void *key);
void hats_falcon_verify(const hats_task *tasks, size_t count);

#endif
