#include "trust/sections.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_tenants(const hats_yaml *list, hats_arena *arena, hats_trust_entry *entry,
                         hats_error *error) {
    const char **tenants = hats_trust_items_for(list, sizeof *tenants, arena, error);
    bool ok = tenants != NULL;
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = hats_trust_read_text(&list->children[i], "a tenant", arena, &tenants[i], error);
    }
    entry->limits_tenants = true;
    entry->tenants = tenants;
    entry->tenant_count = list->count;
    return ok;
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
           hats_trust_require_text(signer, "name", "a signer", arena, &entry->name, error) &&
           hats_trust_require_key_id(signer, "a signer", entry->key_id, error) &&
           hats_trust_read_time(signer, "not_before", 0, &entry->not_before, error) &&
           hats_trust_read_time(signer, "not_after", HATS_TRUST_DAY_MS - 1, &entry->not_after,
                                error) &&
           hats_trust_read_time(signer, "revoked_at", 0, &entry->revoked_at, error) &&
           (tenants == NULL || read_tenants(tenants, arena, entry, error)) &&
           (unsealed == NULL || hats_yaml_bool(unsealed, &entry->allow_unsealed, error));
}

static int compare_entries(const void *left, const void *right) {
    const hats_trust_entry *a = left;
    const hats_trust_entry *b = right;
    const int order = memcmp(a->key_id, b->key_id, HATS_HASH_SIZE);
    return order != 0 ? order : (a->source > b->source) - (a->source < b->source);
}

bool hats_trust_read_signers(const hats_yaml *signers, hats_arena *arena, hats_trust *trust,
                             hats_error *error) {
    hats_trust_entry *entries = hats_trust_items_for(signers, sizeof *entries, arena, error);
    if (entries == NULL) {
        return false;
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
    trust->entries = entries;
    trust->count = signers->count;
    trust->signers = signers;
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
