#include "merkle/pair.h"

enum {
    SHORT_PREFIX_MOST = 64
};

void hats_merkle_pair(hats_bytes prefix, const uint8_t left[HATS_HASH_SIZE],
                      const uint8_t right[HATS_HASH_SIZE], uint8_t out[HATS_HASH_SIZE]) {
    /* At this size a call costs as much as a block, so the parts go in together. */
    uint8_t joined[SHORT_PREFIX_MOST + 2 * HATS_HASH_SIZE];
    const size_t copied = prefix.size <= SHORT_PREFIX_MOST ? prefix.size : 0;
    hats_sha256_state state;
    hats_sha256_init(&state);
    if (copied > 0) {
        memcpy(joined, prefix.data, copied);
    } else {
        hats_sha256_update(&state, prefix.data, prefix.size);
    }
    memcpy(joined + copied, left, HATS_HASH_SIZE);
    memcpy(joined + copied + HATS_HASH_SIZE, right, HATS_HASH_SIZE);
    hats_sha256_update(&state, joined, copied + 2 * HATS_HASH_SIZE);
    hats_sha256_final(&state, out);
}
