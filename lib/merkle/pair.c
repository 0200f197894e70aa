#include "merkle/pair.h"

void hats_merkle_pair(hats_bytes prefix, const uint8_t left[HATS_HASH_SIZE],
                      const uint8_t right[HATS_HASH_SIZE], uint8_t out[HATS_HASH_SIZE]) {
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, prefix.data, prefix.size);
    hats_sha256_update(&state, left, HATS_HASH_SIZE);
    hats_sha256_update(&state, right, HATS_HASH_SIZE);
    hats_sha256_final(&state, out);
}
