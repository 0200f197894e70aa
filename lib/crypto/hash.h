/* SHA-256, SHA3-256 and SHAKE. States are plain values: they can be copied, need no release, and no
 * call can fail. */
#ifndef HATS_CRYPTO_HASH_H
#define HATS_CRYPTO_HASH_H

#include "base/bytes.h"
#include "base/cpu.h"

enum {
    HATS_HASH_SIZE = 32
};

typedef struct {
    uint64_t opaque[16];
} hats_sha256_state;

void hats_sha256_init(hats_sha256_state *state);
void hats_sha256_update(hats_sha256_state *state, const void *data, size_t size);
void hats_sha256_final(hats_sha256_state *state, uint8_t digest[HATS_HASH_SIZE]);
void hats_sha256(const void *data, size_t size, uint8_t digest[HATS_HASH_SIZE]);

/* A Keccak sponge. Absorb everything first; then either finish (SHA3) or squeeze (SHAKE). */
typedef struct {
    uint64_t lanes[25];
    uint32_t rate;
    uint32_t position;
    uint8_t suffix;
    bool is_squeezing;
} hats_keccak;

void hats_sha3_256_init(hats_keccak *sponge);
void hats_shake128_init(hats_keccak *sponge);
void hats_shake256_init(hats_keccak *sponge);
void hats_keccak_absorb(hats_keccak *sponge, const void *data, size_t size);
void hats_keccak_squeeze(hats_keccak *sponge, uint8_t *out, size_t size);
void hats_sha3_256_final(hats_keccak *sponge, uint8_t digest[HATS_HASH_SIZE]);
void hats_sha3_256(const void *data, size_t size, uint8_t digest[HATS_HASH_SIZE]);

/* A message in two parts, so that a prefix needs no copy. Either may be empty. */
typedef struct {
    hats_bytes head;
    hats_bytes tail;
} hats_message;

/* Hash `count` independent messages of any lengths, several at a time in vector lanes. The digest
 * of message i goes to digests + 32 * i, which must not overlap any message. */
void hats_sha3_256_many(hats_cpu cpu, const hats_message *messages, size_t count, uint8_t *digests);
void hats_sha256_many(hats_cpu cpu, const hats_message *messages, size_t count, uint8_t *digests);

/* Replaces each of `count` values of 32 bytes, which must not overlap, by
 * SHA-256(before || value || after). The whole blocks of `before` are hashed only once. */
void hats_sha256_between(hats_cpu cpu, hats_message before, hats_bytes after,
                         uint8_t *const *values, size_t count);

#endif
