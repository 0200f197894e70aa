#include "crypto/falcon.h"

#include "crypto/ring.h"

#define RING HATS_FALCON_RING

bool hats_falcon_expand_key(hats_bytes encoded, void *key) {
    hats_falcon_expanded_key *out = key;
    uint16_t h[HATS_FALCON_N];
    if (!hats_falcon_decode_key(encoded, h)) {
        return false;
    }
    hats_falcon_ntt(h);
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        out->h[i] = h[i];
    }
    return true;
}

static void multiply_by_h(const hats_falcon_expanded_key *key, const int16_t s2[HATS_FALCON_N],
                          uint16_t product[HATS_FALCON_N]) {
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        product[i] = (uint16_t)ring_from_signed(RING, s2[i]);
    }
    hats_falcon_ntt(product);
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        product[i] = (uint16_t)ring_multiply(RING, product[i], key->h[i]);
    }
    hats_falcon_inverse_ntt(product);
}

static bool verify(const hats_falcon_expanded_key *key, const hats_signature_check *check) {
    uint8_t nonce[HATS_FALCON_NONCE_SIZE];
    int16_t s2[HATS_FALCON_N];
    if (!hats_falcon_decode_signature(check->signature, nonce, s2)) {
        return false;
    }
    uint16_t c[HATS_FALCON_N];
    uint16_t s2_h[HATS_FALCON_N];
    hats_falcon_hash_to_point(nonce, check->message, c);
    multiply_by_h(key, s2, s2_h);

    int64_t norm = 0;
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        const int32_t s1 = ring_centred(RING, ring_subtract(RING, c[i], s2_h[i]));
        norm += s1 * s1 + s2[i] * s2[i];
    }
    return norm <= HATS_FALCON_BOUND;
}

void hats_falcon_verify(const hats_task *tasks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tasks[i].check->holds = verify(tasks[i].key, tasks[i].check);
    }
}
