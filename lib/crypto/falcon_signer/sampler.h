/* SamplerZ, the discrete Gaussian over the integers, and the random bytes that it runs on. */
#ifndef HATS_CRYPTO_FALCON_SIGNER_SAMPLER_H
#define HATS_CRYPTO_FALCON_SIGNER_SAMPLER_H

#include "base/error.h"
#include "crypto/hash.h"

#define HATS_FALCON_SIGMA 165.7366171829776
#define HATS_FALCON_SIGMA_MIN 1.2778336969128337
#define HATS_FALCON_SIGMA_MAX 1.8205

/* SHAKE256 of a seed. It is as secret as the key: wipe it after use. */
typedef struct {
    hats_keccak shake;
    uint8_t block[136];
    size_t used; /* of `block` */
} hats_falcon_random;

/* At most 256 bytes, straight from the operating system: no state survives a fork or a snapshot. */
HATS_MUST_USE bool hats_system_random(uint8_t *out, size_t size, hats_error *error);

HATS_MUST_USE bool hats_falcon_random_fresh(hats_falcon_random *random, hats_error *error);
void hats_falcon_random_seed(hats_falcon_random *random, hats_bytes seed);

/* An integer z with probability proportional to exp(-(z - mu)^2 / 2s^2), for s from SIGMA_MIN to
 * SIGMA_MAX. `random` is a hats_falcon_random. */
typedef int32_t hats_falcon_sampler(void *random, double mu, double s);
hats_falcon_sampler hats_falcon_sample;

#endif
