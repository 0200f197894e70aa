/* SHA-256, one stream at a time. OpenSSL's low-level calls have its assembly for every processor,
 * but no provider to start, no allocation and no way to fail. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "crypto/hash.h"

#include <openssl/sha.h>

_Static_assert(sizeof(SHA256_CTX) <= sizeof(hats_sha256_state), "the state holds a SHA256_CTX");

void hats_sha256_init(hats_sha256_state *state) {
    SHA256_Init((SHA256_CTX *)state);
}

void hats_sha256_update(hats_sha256_state *state, const void *data, size_t size) {
    SHA256_Update((SHA256_CTX *)state, data, size);
}

void hats_sha256_final(hats_sha256_state *state, uint8_t digest[HATS_HASH_SIZE]) {
    SHA256_Final(digest, (SHA256_CTX *)state);
}

void hats_sha256(const void *data, size_t size, uint8_t digest[HATS_HASH_SIZE]) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, data, size);
    hats_sha256_final(&state, digest);
}
