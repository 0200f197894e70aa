#include "trust/sections.h"

#include "base/escape.h"

/* The first listed trail that this key may sign, or NULL. */
static const hats_trust_trail *trail_signed_by(const hats_trust *trust,
                                               const uint8_t key_id[HATS_HASH_SIZE]) {
    const hats_trust_entry *signer = hats_trust_find(trust, key_id);
    for (size_t i = 0; signer != NULL && i < trust->trail_count; i++) {
        if (strcmp(trust->trails[i].signer, signer->name) == 0) {
            return &trust->trails[i];
        }
    }
    return NULL;
}

static bool read_eraser(const hats_yaml *map, hats_arena *arena, const hats_trust *trust,
                        hats_trust_eraser_entry *eraser, hats_error *error) {
    static const char *const keys[] = {"name", "key_id", NULL};
    if (!hats_yaml_expect_keys(map, keys, "an eraser", error) ||
        !hats_trust_require_text(map, "name", "an eraser", arena, &eraser->name, error) ||
        !hats_trust_require_key_id(map, "an eraser", eraser->key_id, error)) {
        return false;
    }
    if (hats_trust_eraser(trust, eraser->key_id) != NULL) {
        return hats_yaml_fail(error, map,
                              "this eraser's key_id is repeated; keep one entry for it");
    }
    const hats_trust_trail *trail = trail_signed_by(trust, eraser->key_id);
    return trail == NULL ||
           hats_yaml_fail(error, map,
                          "this key records the trail \"%s\", so an intruder on that machine could "
                          "erase lines with it; give the eraser a key of its own",
                          hats_excerpt(hats_bytes_of(trail->name)).text);
}

bool hats_trust_read_erasers(const hats_yaml *list, hats_arena *arena, hats_trust *trust,
                             hats_error *error) {
    hats_trust_eraser_entry *erasers = hats_trust_items_for(list, sizeof *erasers, arena, error);
    if (erasers == NULL) {
        return false;
    }
    if (list->count > HATS_TRUST_MAX_ERASERS) {
        return hats_yaml_fail(error, list, "there can be at most %d erasers",
                              HATS_TRUST_MAX_ERASERS);
    }
    trust->erasers = erasers;
    for (size_t i = 0; i < list->count; i++) {
        if (!read_eraser(&list->children[i], arena, trust, &erasers[i], error)) {
            return false;
        }
        trust->eraser_count++;
    }
    return true;
}

const char *hats_trust_eraser(const hats_trust *trust, const uint8_t key_id[HATS_HASH_SIZE]) {
    for (size_t i = 0; i < trust->eraser_count; i++) {
        if (memcmp(trust->erasers[i].key_id, key_id, HATS_HASH_SIZE) == 0) {
            return trust->erasers[i].name;
        }
    }
    return NULL;
}
