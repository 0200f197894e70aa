#include "crypto/falcon_signer/signer.h"

#include "crypto/falcon_signer/bits.h"
#include "crypto/falcon_signer/tree.h"

#include <openssl/crypto.h>
#include <stdlib.h>

enum {
    N = HATS_FALCON_N,
    SIGNATURE_HEADER = 0x39,
    COEFFICIENT_LIMIT = 2047,
    MAX_ATTEMPTS = 64, /* a sound key needs a second attempt less than once in 100,000 times */
};

struct hats_falcon_signer {
    hats_falcon_tree tree;
};

hats_falcon_signer *hats_falcon_signer_new(hats_bytes secret,
                                           uint8_t public_key[HATS_FALCON_KEY_SIZE],
                                           hats_error *error) {
    hats_falcon_signer *signer = malloc(sizeof *signer);
    if (signer == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    hats_falcon_basis basis;
    if (hats_falcon_basis_decode(secret, &basis) && hats_falcon_tree_build(&basis, &signer->tree)) {
        hats_falcon_basis_public_key(&basis, public_key);
    } else {
        (void)hats_fail(error, "its Falcon-512 part is not a sound key");
        hats_falcon_signer_free(signer);
        signer = NULL;
    }
    OPENSSL_cleanse(&basis, sizeof basis);
    return signer;
}

void hats_falcon_signer_free(hats_falcon_signer *signer) {
    if (signer != NULL) {
        OPENSSL_cleanse(signer, sizeof *signer);
        free(signer);
    }
}

static bool is_short(const int32_t s1[N], const int32_t s2[N]) {
    int64_t norm = 0;
    for (size_t i = 0; i < N; i++) {
        norm += (int64_t)s1[i] * s1[i] + (int64_t)s2[i] * s2[i];
    }
    return norm <= HATS_FALCON_BOUND;
}

static bool encode(const uint8_t nonce[HATS_FALCON_NONCE_SIZE], const int32_t s2[N],
                   uint8_t signature[HATS_FALCON_SIGNATURE_MAX], size_t *size) {
    memset(signature, 0, HATS_FALCON_SIGNATURE_MAX);
    signature[0] = SIGNATURE_HEADER;
    memcpy(signature + 1, nonce, HATS_FALCON_NONCE_SIZE);
    size_t position = 8 * (1 + HATS_FALCON_NONCE_SIZE);
    for (size_t i = 0; i < N; i++) {
        const uint32_t magnitude = (uint32_t)abs(s2[i]);
        const uint32_t high = magnitude >> 7;
        if (magnitude > COEFFICIENT_LIMIT || position + 9 + high > 8 * HATS_FALCON_SIGNATURE_MAX) {
            return false;
        }
        bits_put(signature, &position, s2[i] < 0, 1);
        bits_put(signature, &position, magnitude, 7);
        bits_put(signature, &position, 1, high + 1);
    }
    *size = (position + 7) / 8;
    return true;
}

bool hats_falcon_sign(const hats_falcon_signer *signer, hats_bytes message,
                      uint8_t signature[HATS_FALCON_SIGNATURE_MAX], size_t *size,
                      hats_error *error) {
    for (size_t attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        uint8_t nonce[HATS_FALCON_NONCE_SIZE];
        struct {
            hats_falcon_random random;
            int32_t s1[N];
            int32_t s2[N];
        } secret;
        if (!hats_system_random(nonce, sizeof nonce, error) ||
            !hats_falcon_random_fresh(&secret.random, error)) {
            return false;
        }
        uint16_t c[N];
        hats_falcon_hash_to_point(nonce, message, c);
        hats_falcon_tree_sample(&signer->tree, c, hats_falcon_sample, &secret.random, secret.s1,
                                secret.s2);
        const bool is_done =
            is_short(secret.s1, secret.s2) && encode(nonce, secret.s2, signature, size);
        OPENSSL_cleanse(&secret, sizeof secret);
        if (is_done) {
            return true;
        }
    }
    return hats_fault(error, "Falcon-512 signing found no short vector");
}
