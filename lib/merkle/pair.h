/* The one hash that both kinds of tree are made of. */
#ifndef HATS_MERKLE_PAIR_H
#define HATS_MERKLE_PAIR_H

#include "crypto/hash.h"

/* SHA-256(prefix || left || right). `out` may be `left` or `right`. */
void hats_merkle_pair(hats_bytes prefix, const uint8_t left[HATS_HASH_SIZE],
                      const uint8_t right[HATS_HASH_SIZE], uint8_t out[HATS_HASH_SIZE]);

#endif
