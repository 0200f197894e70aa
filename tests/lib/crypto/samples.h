/* Valid signatures made from seeds, the same on every run. For the tests and the benchmark. */
#ifndef HATS_TESTS_LIB_CRYPTO_SAMPLES_H
#define HATS_TESTS_LIB_CRYPTO_SAMPLES_H

#include "crypto/backend.h"

enum {
    SAMPLE_MESSAGE_MAX = 400
};

typedef struct {
    hats_family family;
    uint32_t key_seed; /* Falcon ignores it: its key is solved for, to fit the signature */
    uint32_t seed;
    size_t message_size;
    size_t context_size;
} sample_recipe;

typedef struct {
    hats_signature_check check; /* points into the members below */
    uint8_t key[HATS_ML_DSA_KEY_SIZE];
    uint8_t message[SAMPLE_MESSAGE_MAX];
    uint8_t context[HATS_CONTEXT_MAX];
    uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE];
} sample;

void sample_make(sample *out, sample_recipe recipe);

/* An SLH-DSA sample from a signer whose PK.root is wrong in the given byte. All that is amiss with
 * it is that the hypertree leads to the true root. */
void sample_make_with_wrong_root(sample *out, size_t byte);

/* Writes all but the nonce to a `signature` that is zero after it, and returns the length. */
size_t sample_encode_falcon(const int16_t s2[512], uint8_t *signature);

#endif
