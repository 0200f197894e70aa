/* Adding and revoking keys. */
#include "command.h"

#include "base/hex.h"
#include "canon/text.h"
#include "canon/time.h"

enum {
    DAY_MS = 86400000
};

/* ---- add ---- */

static bool set(json_t *entry, const char *key, json_t *value, hats_error *error) {
    return json_object_set_new(entry, key, value) == 0 || hats_out_of_memory(error);
}

static bool set_period(const hats_arguments *arguments, json_t *entry, hats_error *error) {
    const bool has_first = hats_flag_given(arguments, "not-before");
    const char *typed_last = hats_flag_value(arguments, "not-after");
    int64_t first = INT64_MIN;
    int64_t last = INT64_MAX;
    if ((has_first && !hats_flag_time(arguments, "not-before", &first, error)) ||
        (typed_last != NULL && !hats_flag_time(arguments, "not-after", &last, error))) {
        return false;
    }
    if (typed_last != NULL && typed_last[strspn(typed_last, "0123456789-")] == '\0') {
        last += DAY_MS - 1; /* as in the file, a bare date is that whole day */
    }
    if (first > last) {
        return hats_fail(error, "--not-after is earlier than --not-before");
    }
    return (!has_first ||
            set(entry, "not_before", json_string(hats_time_format(first).text), error)) &&
           (typed_last == NULL ||
            set(entry, "not_after", json_string(hats_time_format(last).text), error));
}

static bool set_tenants(trust_file *file, json_t *entry, hats_error *error) {
    const hats_arguments *arguments = file->arguments;
    bool ok = !hats_flag_given(arguments, "tenant") || set(entry, "tenants", json_array(), error);
    for (size_t i = 0; ok && i < arguments->flag_count; i++) {
        const char *tenant = NULL;
        if (strcmp(arguments->flags[i].name, "tenant") == 0) {
            ok = trust_normal_text(file, "tenant", arguments->flags[i].value, &tenant, error) &&
                 (json_array_append_new(json_object_get(entry, "tenants"), json_string(tenant)) ==
                      0 ||
                  hats_out_of_memory(error));
        }
    }
    return ok;
}

bool trust_append_signer(trust_file *file, const char *name, const uint8_t key_id[HATS_HASH_SIZE],
                         hats_error *error) {
    json_t *entry = json_pack("{ss ss}", "name", name, "key_id", hats_hex32(key_id).text);
    if (!set_period(file->arguments, entry, error) || !set_tenants(file, entry, error) ||
        (hats_flag_given(file->arguments, "allow-unsealed") &&
         !set(entry, "allow_unsealed", json_true(), error))) {
        json_decref(entry);
        return false;
    }
    return trust_in_file(
        file, hats_trust_text_append(&file->text, file->text.trust.root, "signers", entry, error),
        error);
}

bool trust_add_key(trust_file *file, hats_error *error) {
    const hats_arguments *arguments = file->arguments;
    const char *name = hats_flag_value(arguments, "name");
    uint8_t key_id[HATS_HASH_SIZE];
    if (name == NULL || arguments->operand_count == 0) {
        return hats_fail(error, "hats trust add needs --name NAME and a KEY, or --trail DIR; see "
                                "\"hats trust add --help\"");
    }
    if (!trust_normal_text(file, "name", name, &name, error) ||
        !trust_key_id_of(arguments->operands[0], key_id, error) ||
        !trust_load_for_change(file, true, error)) {
        return false;
    }
    const hats_trust_entry *listed = hats_trust_find(&file->text.trust, key_id);
    if (listed != NULL) {
        return trust_in_file(file,
                             hats_yaml_fail(error, listed->source,
                                            "this key is already listed, as %s%s; edit that entry",
                                            listed->name,
                                            listed->revoked_at != INT64_MAX ? ", and revoked" : ""),
                             error);
    }
    if (!trust_append_signer(file, name, key_id, error) || !trust_save(file, error)) {
        return false;
    }
    hats_print_line("Added %s, key %s, to %s.", name, hats_hex32(key_id).text, file->name);
    return true;
}

/* ---- revoke ---- */

/* A signer's name, or else one key. */
typedef struct {
    bool is_name;
    char name[HATS_TEXT_MAX + 1];
    uint8_t key_id[HATS_HASH_SIZE];
} choice;

static bool is_chosen(const void *context, const hats_trust_entry *entry) {
    const choice *chosen = context;
    return chosen->is_name ? strcmp(entry->name, chosen->name) == 0
                           : memcmp(entry->key_id, chosen->key_id, HATS_HASH_SIZE) == 0;
}

static bool choose(const trust_file *file, choice *chosen, hats_error *error) {
    const hats_trust *trust = &file->text.trust;
    const char *which = file->arguments->operands[0];
    chosen->is_name = hats_text_normalise(hats_bytes_of(which), chosen->name) == NULL;
    for (size_t i = 0; chosen->is_name && i < trust->count; i++) {
        if (is_chosen(chosen, &trust->entries[i])) {
            return true;
        }
    }
    chosen->is_name = false;
    return (trust_key_id_of(which, chosen->key_id, error) &&
            hats_trust_find(trust, chosen->key_id) != NULL) ||
           hats_fail(error,
                     "%s: \"%s\" is not the name, key id or public key file of any signer there; "
                     "see `hats trust list`",
                     file->name, which);
}

bool trust_revoke(trust_file *file, hats_error *error) {
    int64_t time = 0;
    choice chosen;
    if (!hats_flag_time(file->arguments, "at", &time, error) ||
        !trust_load_for_change(file, false, error) || !choose(file, &chosen, error)) {
        return false;
    }
    const hats_trust before = file->text.trust;
    bool has_changed = false;
    for (size_t i = 0; i < before.count; i++) {
        const hats_trust_entry *entry = &before.entries[i];
        has_changed = has_changed || (is_chosen(&chosen, entry) && time < entry->revoked_at);
    }
    if (has_changed &&
        !(trust_in_file(file, hats_trust_text_revoke(&file->text, is_chosen, &chosen, time, error),
                        error) &&
          trust_save(file, error))) {
        return false;
    }
    for (size_t i = 0; i < before.count; i++) {
        const hats_trust_entry *entry = &before.entries[i];
        const bool is_new = time < entry->revoked_at;
        if (is_chosen(&chosen, entry)) {
            hats_print_line("%s, key %s, %s revoked from %s.", entry->name,
                            hats_hex32(entry->key_id).text, is_new ? "is" : "was already",
                            hats_time_format(is_new ? time : entry->revoked_at).text);
        }
    }
    return true;
}
