/* hats trust add --trail, and hats trust excuse. */
#include "command.h"

#include "claims.h"

#include "base/hex.h"
#include "canon/time.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- add --trail ---- */

/* A KEY that the user has confirmed takes the place of those that the trail names. */
static bool read_claims(const trust_file *file, hats_trail_claims *claims, hats_error *error) {
    const hats_arguments *arguments = file->arguments;
    const char *directory = hats_flag_value(arguments, "trail");
    uint8_t given[HATS_HASH_SIZE];
    if (!hats_trail_claims_read(directory, claims, error)) {
        return false;
    }
    if (arguments->operand_count == 0) {
        return true;
    }
    if (!trust_key_id_of(arguments->operands[0], given, error)) {
        return false;
    }
    for (size_t i = 0; i < claims->key_count; i++) {
        if (memcmp(claims->keys[i].id, given, sizeof given) == 0) {
            claims->keys[0] = claims->keys[i];
            claims->key_count = 1;
            return true;
        }
    }
    return hats_fail(error, "%s: this trail does not use the key %s; ask its operator why",
                     directory, hats_hex32(given).text);
}

/* The name that the file gives the trail's signer already, or NULL. */
static const char *known_signer(const hats_trust *trust, const hats_trail_claims *claims) {
    const hats_trust_trail *trail =
        hats_trust_find_trail(trust, claims->names.name, claims->names.origin);
    if (trail != NULL) {
        return trail->signer;
    }
    for (size_t i = 0; i < claims->key_count; i++) {
        const hats_trust_entry *entry = hats_trust_find(trust, claims->keys[i].id);
        if (entry != NULL) {
            return entry->name;
        }
    }
    return NULL;
}

static bool choose_signer(trust_file *file, const hats_trail_claims *claims, const char **signer,
                          hats_error *error) {
    const char *known = known_signer(&file->text.trust, claims);
    const char *given = hats_flag_value(file->arguments, "name");
    if (given == NULL) {
        *signer = known != NULL ? known : claims->names.name;
        return true;
    }
    return trust_normal_text(file, "name", given, signer, error) &&
           (known == NULL || strcmp(known, *signer) == 0 ||
            hats_fail(error,
                      "%s: it knows this trail's signer as %s; leave out --name, or edit the file",
                      file->name, known));
}

static bool add_keys(trust_file *file, const hats_trail_claims *claims, const char *signer,
                     hats_error *error) {
    for (size_t i = 0; i < claims->key_count; i++) {
        const uint8_t *id = claims->keys[i].id;
        const hats_trust_entry *listed = hats_trust_find(&file->text.trust, id);
        if (listed != NULL && strcmp(listed->name, signer) != 0) {
            return hats_fail(error,
                             "%s: the trail uses the key %s, which is listed for %s and not for "
                             "%s; a trail has one signer",
                             file->name, hats_hex32(id).text, listed->name, signer);
        }
        if (listed == NULL && !trust_append_signer(file, signer, id, error)) {
            return false;
        }
    }
    return true;
}

static void print_key(const hats_trust *before, const hats_claimed_key *key, const char *signer) {
    const hats_trust_entry *listed = hats_trust_find(before, key->id);
    const hats_hex32_text id = hats_hex32(key->id);
    if (listed != NULL) {
        hats_print_line("Already listed: %s, key %s%s.", signer, id.text,
                        listed->revoked_at != INT64_MAX ? ", which stays revoked" : "");
    } else if (key->segment_count == 0) {
        hats_print_line("Added %s, key %s, which has signed no segment yet.", signer, id.text);
    } else {
        hats_print_line("Added %s, key %s, first used in segment %" PRIu64 ".", signer, id.text,
                        key->first_segment);
    }
}

static bool add_claims(trust_file *file, const hats_trail_claims *claims, hats_error *error) {
    const hats_trail_names *names = &claims->names;
    const hats_trust before = file->text.trust;
    const bool is_new = hats_trust_find_trail(&before, names->name, names->origin) == NULL;
    const char *signer = NULL;
    if (!choose_signer(file, claims, &signer, error) || !add_keys(file, claims, signer, error)) {
        return false;
    }
    if (is_new) {
        json_t *entry =
            json_pack("{ss ss ss}", "name", names->name, "signer", signer, "origin", names->origin);
        if (!trust_in_file(
                file,
                hats_trust_text_append(&file->text, file->text.trust.root, "trails", entry, error),
                error)) {
            return false;
        }
    }
    const bool has_changed = is_new || file->text.trust.count > before.count;
    if (has_changed && !trust_save(file, error)) {
        return false;
    }
    for (size_t i = 0; i < claims->key_count; i++) {
        print_key(&before, &claims->keys[i], signer);
    }
    hats_print_line("%s the trail %s, with origin %s.",
                    is_new ? "Added" : "Already listed:", names->name, names->origin);
    if (has_changed) {
        hats_print_line("A forged trail would name a key and an origin of its own. Confirm these "
                        "with the trail's operator by another channel.");
    }
    return true;
}

bool trust_add_trail(trust_file *file, hats_error *error) {
    hats_trail_claims *claims = calloc(1, sizeof *claims);
    if (claims == NULL) {
        return hats_out_of_memory(error);
    }
    const bool ok = read_claims(file, claims, error) && trust_load_for_change(file, true, error) &&
                    add_claims(file, claims, error);
    free(claims);
    return ok;
}

/* ---- excuse ---- */

static bool find_trail(const trust_file *file, const hats_trust_trail **found, hats_error *error) {
    const hats_trust *trust = &file->text.trust;
    const char *which = file->arguments->operands[0];
    size_t count = 0;
    for (size_t i = 0; i < trust->trail_count; i++) {
        if (strcmp(trust->trails[i].name, which) == 0 ||
            strcmp(trust->trails[i].origin, which) == 0) {
            *found = &trust->trails[i];
            count++;
        }
    }
    if (count == 0) {
        return hats_fail(
            error, "%s: \"%s\" is not the name or origin of any trail there; see `hats trust list`",
            file->name, which);
    }
    return count == 1 ||
           hats_fail(error, "%s: %zu trails there are called %s; give the origin of one",
                     file->name, count, which);
}

bool trust_excuse(trust_file *file, hats_error *error) {
    const hats_arguments *arguments = file->arguments;
    const hats_trust_trail *trail = NULL;
    hats_trust_excuse excuse = {0};
    if (!hats_flag_time(arguments, "since", &excuse.since, error) ||
        !hats_flag_time(arguments, "until", &excuse.until, error) ||
        !trust_normal_text(file, "reason", hats_flag_value(arguments, "reason"), &excuse.reason,
                           error) ||
        !trust_load_for_change(file, false, error) || !find_trail(file, &trail, error)) {
        return false;
    }
    const hats_time_text since = hats_time_format(excuse.since);
    const hats_time_text until = hats_time_format(excuse.until);
    json_t *item =
        json_pack("{ss ss ss}", "since", since.text, "until", until.text, "reason", excuse.reason);
    if (!trust_in_file(file,
                       hats_trust_text_append(&file->text, trail->source, "excused", item, error),
                       error) ||
        !trust_save(file, error)) {
        return false;
    }
    hats_print_line("The trail %s is excused from %s to %s.", trail->name, since.text, until.text);
    return true;
}
