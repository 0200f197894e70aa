/* What was worked out from the public keys of one family that were used last. */
#ifndef HATS_CRYPTO_KEY_CACHE_H
#define HATS_CRYPTO_KEY_CACHE_H

#include "crypto/backend.h"

typedef struct {
    uint8_t *encoded;
    uint64_t last_used;
    void *value;   /* the user's; it outlives the key, so that its memory can serve the next one */
    bool is_ready; /* set by the user once `value` belongs to this key */
} hats_key_slot;

/* Starts as {0}. The slots of the latest HATS_GROUP_MAX look-ups are never given away, so the keys
 * of one group stay valid together. */
typedef struct {
    hats_key_slot slots[HATS_GROUP_MAX];
    uint64_t clock;
} hats_key_cache;

/* The slot of `key`, which is not ready if the key is new; NULL if memory runs out. All keys of a
 * cache have one size, and are compared in full. */
HATS_MUST_USE hats_key_slot *hats_key_cache_find(hats_key_cache *cache, hats_bytes key);

/* `release` must accept NULL. */
void hats_key_cache_free(hats_key_cache *cache, void (*release)(void *value));

#endif
