/* Hashing of many independent messages. */
#include "crypto/hash.h"

void hats_sha3_256_many(hats_cpu cpu, const hats_message *messages, size_t count,
                        uint8_t *digests) {
    (void)cpu;
    for (size_t i = 0; i < count; i++) {
        hats_keccak sponge;
        hats_sha3_256_init(&sponge);
        hats_keccak_absorb(&sponge, messages[i].head.data, messages[i].head.size);
        hats_keccak_absorb(&sponge, messages[i].tail.data, messages[i].tail.size);
        hats_sha3_256_final(&sponge, digests + HATS_HASH_SIZE * i);
    }
}

void hats_sha256_many(hats_cpu cpu, const hats_message *messages, size_t count, uint8_t *digests) {
    (void)cpu;
    for (size_t i = 0; i < count; i++) {
        hats_sha256_state state;
        hats_sha256_init(&state);
        hats_sha256_update(&state, messages[i].head.data, messages[i].head.size);
        hats_sha256_update(&state, messages[i].tail.data, messages[i].tail.size);
        hats_sha256_final(&state, digests + HATS_HASH_SIZE * i);
    }
}
