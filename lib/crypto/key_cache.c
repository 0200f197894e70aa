#include "crypto/key_cache.h"

#include <stdlib.h>

hats_key_slot *hats_key_cache_find(hats_key_cache *cache, hats_bytes key) {
    hats_key_slot *oldest = &cache->slots[0];
    for (size_t i = 0; i < HATS_COUNT(cache->slots); i++) {
        hats_key_slot *slot = &cache->slots[i];
        if (slot->encoded != NULL && memcmp(slot->encoded, key.data, key.size) == 0) {
            slot->last_used = ++cache->clock;
            return slot;
        }
        if (slot->last_used < oldest->last_used) {
            oldest = slot;
        }
    }
    if (oldest->encoded == NULL && (oldest->encoded = malloc(key.size)) == NULL) {
        return NULL;
    }
    memcpy(oldest->encoded, key.data, key.size);
    oldest->last_used = ++cache->clock;
    oldest->is_ready = false;
    return oldest;
}

void hats_key_cache_free(hats_key_cache *cache, void (*release)(void *value)) {
    for (size_t i = 0; i < HATS_COUNT(cache->slots); i++) {
        free(cache->slots[i].encoded);
        release(cache->slots[i].value);
    }
    *cache = (hats_key_cache){0};
}
