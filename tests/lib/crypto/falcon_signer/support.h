/* What the tests of the Falcon signer share. */
#ifndef HATS_TESTS_LIB_CRYPTO_FALCON_SIGNER_SUPPORT_H
#define HATS_TESTS_LIB_CRYPTO_FALCON_SIGNER_SUPPORT_H

#include "crypto/falcon_signer/tree.h"
#include "harness.h"

void falcon_kat_secret(uint8_t secret[HATS_FALCON_SECRET_SIZE]);
hats_falcon_basis falcon_kat_basis(void);

hats_falcon_random falcon_seeded_random(uint64_t seed);

/* The number in an environment variable, if it is set. */
size_t falcon_count_from(const char *variable, size_t fallback);

/* Calls `visit` on each node of size `wanted` under `node`, whose size is m. */
void falcon_visit_nodes(hats_complex *node, size_t m, size_t wanted,
                        void (*visit)(hats_complex *node));

#endif
