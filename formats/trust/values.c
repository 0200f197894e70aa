/* The values that several sections have: text, key ids, times and durations. */
#include "trust/sections.h"

#include "base/escape.h"
#include "base/hex.h"
#include "canon/duration.h"
#include "canon/text.h"
#include "canon/time.h"

bool hats_trust_read_text(const hats_yaml *node, const char *what, hats_arena *arena,
                          const char **text, hats_error *error) {
    char normal[HATS_TEXT_MAX + 1];
    if (!hats_yaml_expect(node, HATS_YAML_SCALAR, what, error)) {
        return false;
    }
    const char *wrong = hats_text_normalise(hats_bytes_of(node->text), normal);
    if (wrong != NULL) {
        return hats_yaml_fail(error, node, "%s is not usable: %s", what, wrong);
    }
    *text = hats_arena_text(arena, normal);
    return *text != NULL || hats_out_of_memory(error);
}

bool hats_trust_read_time(const hats_yaml *map, const char *key, int64_t into_bare_date,
                          int64_t *time, hats_error *error) {
    const hats_yaml *node = hats_yaml_get(map, key);
    if (node == NULL) {
        return true;
    }
    if (!hats_yaml_expect(node, HATS_YAML_SCALAR, key, error)) {
        return false;
    }
    const hats_bytes text = hats_bytes_of(node->text);
    const uint32_t leniency = HATS_TIME_ANY_ISO | HATS_TIME_CUT_FRACTION;
    if (hats_time_parse(text, leniency, 0, time) == NULL) {
        return true;
    }
    const char *wrong = hats_time_parse(text, leniency | HATS_TIME_BARE_DATE, 0, time);
    if (wrong != NULL) {
        return hats_yaml_fail(error, node, "%s: \"%s\" is not a time: %s", key,
                              hats_excerpt(text).text, wrong);
    }
    *time += into_bare_date;
    return true;
}

bool hats_trust_require_text(const hats_yaml *map, const char *key, const char *what,
                             hats_arena *arena, const char **text, hats_error *error) {
    const hats_yaml *node = hats_yaml_require(map, key, HATS_YAML_SCALAR, what, error);
    return node != NULL && hats_trust_read_text(node, key, arena, text, error);
}

bool hats_trust_require_key_id(const hats_yaml *map, const char *what,
                               uint8_t key_id[HATS_HASH_SIZE], hats_error *error) {
    const hats_yaml *id = hats_yaml_require(map, "key_id", HATS_YAML_SCALAR, what, error);
    return id != NULL && (hats_hex_decode(hats_bytes_of(id->text), key_id, HATS_HASH_SIZE) ||
                          hats_yaml_fail(error, id, "key_id must be 64 hex digits, not \"%s\"",
                                         hats_excerpt(hats_bytes_of(id->text)).text));
}

bool hats_trust_read_duration(const hats_yaml *map, const char *key, int64_t *duration,
                              hats_error *error) {
    /* So that it can be added to any time. */
    static const int64_t longest = INT64_C(3650000) * HATS_TRUST_DAY_MS;
    const hats_yaml *node = hats_yaml_get(map, key);
    if (node == NULL) {
        return true;
    }
    if (!hats_yaml_expect(node, HATS_YAML_SCALAR, key, error)) {
        return false;
    }
    const hats_bytes text = hats_bytes_of(node->text);
    if (!hats_duration_parse(text, duration)) {
        return hats_yaml_fail(error, node, "%s: \"%s\" is not a duration, which is %s", key,
                              hats_excerpt(text).text, HATS_DURATION_SPELLING);
    }
    return *duration <= longest || hats_yaml_fail(error, node, "%s can be at most 3650000d", key);
}

void *hats_trust_items_for(const hats_yaml *list, size_t item_size, hats_arena *arena,
                           hats_error *error) {
    if (!hats_yaml_expect(list, HATS_YAML_LIST, list->key, error)) {
        return NULL;
    }
    void *items = hats_arena_array(arena, list->count, item_size);
    if (items == NULL) {
        (void)hats_out_of_memory(error);
    }
    return items;
}
