#include "trust/trust.h"

#include "base/escape.h"
#include "base/hex.h"
#include "canon/text.h"
#include "canon/time.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DAY_MS = 86400000
};

static bool read_text(const hats_yaml *node, const char *what, hats_arena *arena, const char **text,
                      hats_error *error) {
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

/* A bare date is that whole day in UTC: its first millisecond, plus `into_bare_date`. */
static bool read_time(const hats_yaml *signer, const char *key, int64_t into_bare_date,
                      int64_t *time, hats_error *error) {
    const hats_yaml *node = hats_yaml_get(signer, key);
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

static bool read_tenants(const hats_yaml *list, hats_arena *arena, hats_trust_entry *entry,
                         hats_error *error) {
    if (!hats_yaml_expect(list, HATS_YAML_LIST, "tenants", error)) {
        return false;
    }
    const char **tenants = hats_arena_array(arena, list->count, sizeof *tenants);
    bool ok = tenants != NULL || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = read_text(&list->children[i], "a tenant", arena, &tenants[i], error);
    }
    entry->limits_tenants = true;
    entry->tenants = tenants;
    entry->tenant_count = list->count;
    return ok;
}

static bool read_identity(const hats_yaml *signer, hats_arena *arena, hats_trust_entry *entry,
                          hats_error *error) {
    const hats_yaml *name = hats_yaml_require(signer, "name", HATS_YAML_SCALAR, "a signer", error);
    if (name == NULL || !read_text(name, "name", arena, &entry->name, error)) {
        return false;
    }
    const hats_yaml *id = hats_yaml_require(signer, "key_id", HATS_YAML_SCALAR, "a signer", error);
    return id != NULL && (hats_hex_decode(hats_bytes_of(id->text), entry->key_id, HATS_HASH_SIZE) ||
                          hats_yaml_fail(error, id, "key_id must be 64 hex digits, not \"%s\"",
                                         hats_excerpt(hats_bytes_of(id->text)).text));
}

static bool read_entry(const hats_yaml *signer, hats_arena *arena, hats_trust_entry *entry,
                       hats_error *error) {
    static const char *const keys[] = {"name",       "key_id",  "not_before",     "not_after",
                                       "revoked_at", "tenants", "allow_unsealed", NULL};
    *entry = (hats_trust_entry){
        .not_before = INT64_MIN, .not_after = INT64_MAX, .revoked_at = INT64_MAX, .source = signer};
    const hats_yaml *tenants = hats_yaml_get(signer, "tenants");
    const hats_yaml *unsealed = hats_yaml_get(signer, "allow_unsealed");
    return hats_yaml_expect_keys(signer, keys, "a signer", error) &&
           read_identity(signer, arena, entry, error) &&
           read_time(signer, "not_before", 0, &entry->not_before, error) &&
           read_time(signer, "not_after", DAY_MS - 1, &entry->not_after, error) &&
           read_time(signer, "revoked_at", 0, &entry->revoked_at, error) &&
           (tenants == NULL || read_tenants(tenants, arena, entry, error)) &&
           (unsealed == NULL || hats_yaml_bool(unsealed, &entry->allow_unsealed, error));
}

static int compare_entries(const void *left, const void *right) {
    const hats_trust_entry *a = left;
    const hats_trust_entry *b = right;
    const int order = memcmp(a->key_id, b->key_id, HATS_HASH_SIZE);
    return order != 0 ? order : (a->source > b->source) - (a->source < b->source);
}

bool hats_trust_parse(hats_bytes text, hats_arena *arena, hats_trust *trust, hats_error *error) {
    static const char *const keys[] = {"signers", NULL};
    const hats_yaml *root = hats_yaml_parse(text, arena, error);
    if (root != NULL && hats_yaml_get(root, "ml_dsa_65") != NULL) {
        return hats_yaml_fail(error, root, "this is a public key, not a trust file; use --key");
    }
    if (root == NULL || !hats_yaml_expect_keys(root, keys, "a trust file", error)) {
        return false;
    }
    const hats_yaml *signers =
        hats_yaml_require(root, "signers", HATS_YAML_LIST, "the file", error);
    if (signers == NULL) {
        return false;
    }
    hats_trust_entry *entries = hats_arena_array(arena, signers->count, sizeof *entries);
    if (entries == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0; i < signers->count; i++) {
        if (!read_entry(&signers->children[i], arena, &entries[i], error)) {
            return false;
        }
    }
    qsort(entries, signers->count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < signers->count; i++) {
        if (memcmp(entries[i - 1].key_id, entries[i].key_id, HATS_HASH_SIZE) == 0) {
            return hats_yaml_fail(error, entries[i].source,
                                  "this key_id is repeated (first in the entry on line %" PRIu64
                                  "); keep one entry for each key",
                                  entries[i - 1].source->line);
        }
    }
    *trust = (hats_trust){entries, signers->count, signers};
    return true;
}

static int compare_id_with_entry(const void *key_id, const void *entry) {
    return memcmp(key_id, ((const hats_trust_entry *)entry)->key_id, HATS_HASH_SIZE);
}

const hats_trust_entry *hats_trust_find(const hats_trust *trust,
                                        const uint8_t key_id[HATS_HASH_SIZE]) {
    if (trust->count == 0) {
        return NULL;
    }
    return bsearch(key_id, trust->entries, trust->count, sizeof *trust->entries,
                   compare_id_with_entry);
}

bool hats_trust_allows_tenant(const hats_trust_entry *entry, const char *tenant) {
    for (size_t i = 0; i < entry->tenant_count; i++) {
        if (strcmp(entry->tenants[i], tenant) == 0) {
            return true;
        }
    }
    return !entry->limits_tenants;
}
