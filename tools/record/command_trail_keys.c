/* `hats trail init` and `hats trail key`. */
#include "cli/output.h"
#include "tools/seal/command_signing_key.h"

#include "base/hex.h"
#include "keys/file.h"
#include "writer/create.h"
#include "writer/home.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

HATS_MODULE_EXPORT hats_command_main hats_trail_init_main;
HATS_MODULE_EXPORT hats_command_main hats_trail_key_main;

typedef struct {
    hats_secret_key *secret;
    hats_passphrase passphrase;
    hats_trail_key key;
    char public_path[HATS_TRAIL_NAME_MAX + 32]; /* "" until that file is written */
} chosen_key;

/* A recorder starts unattended, so a new key is encrypted only on request. */
static bool choose_key(const hats_arguments *arguments, chosen_key *chosen, hats_error *error) {
    const char *path = hats_flag_value(arguments, "signing-key");
    if (path == NULL && hats_flag_given(arguments, "passphrase-file") &&
        !hats_flag_new_passphrase(arguments, &chosen->passphrase, error)) {
        return false;
    }
    chosen->secret =
        path != NULL ? hats_flag_signing_key(arguments, error) : hats_secret_key_generate(error);
    chosen->key =
        (hats_trail_key){chosen->secret, path, {chosen->passphrase.bytes, chosen->passphrase.size}};
    return chosen->secret != NULL;
}

static bool write_public_key(chosen_key *chosen, const char *name, bool has_id, hats_error *error) {
    if (chosen->key.path != NULL) {
        return true;
    }
    const hats_public_key *key = hats_secret_key_public(chosen->secret);
    char path[sizeof chosen->public_path];
    (void)snprintf(path, sizeof path, "%s%s%.*s.pub.json", name, has_id ? "-" : "", has_id ? 8 : 0,
                   hats_hex32(key->id).text);
    const bool ok = hats_trail_write_public_key(chosen->secret, path, error);
    if (ok) {
        memcpy(chosen->public_path, path, sizeof path);
    }
    return ok;
}

static int32_t conclude(chosen_key *chosen, bool ok, const hats_error *error) {
    if (ok) {
        hats_print_line("Key id      %s",
                        hats_hex32(hats_secret_key_public(chosen->secret)->id).text);
    }
    if (ok && chosen->public_path[0] != '\0') {
        hats_print_line("Public key  %s (give it to auditors)", chosen->public_path);
    } else if (chosen->public_path[0] != '\0') {
        (void)unlink(chosen->public_path);
    }
    hats_secret_key_free(chosen->secret);
    OPENSSL_cleanse(&chosen->passphrase, sizeof chosen->passphrase);
    return ok ? 0 : hats_complain(error);
}

/* An old trail may have lost its state or its segments, and either will do. */
static bool find_replaced(const char *given, hats_trail_names *old, const char **origin,
                          hats_error *error) {
    struct stat status;
    *origin = given;
    if (given == NULL || stat(given, &status) != 0) {
        return true;
    }
    hats_trail_identity identity;
    hats_segment_span span;
    hats_stored_head last;
    *origin = old->origin;
    if (hats_trail_identity_read(given, &identity, error)) {
        *old = identity.names;
        return true;
    }
    if (hats_find_segments(given, &span, error) && span.count > 0 &&
        hats_read_head(given, span.end - 1, &last, error)) {
        *old = last.head.statement.trail;
        return true;
    }
    return hats_fail(error, "%s: no trail can be read there; give --replaces its origin", given);
}

/* The replaced trail's public key often lies in this directory, under the name that ours would get.
 */
static bool is_successor_beside(const hats_trail_plan *plan) {
    char path[HATS_TRAIL_NAME_MAX + sizeof ".pub.json"];
    (void)snprintf(path, sizeof path, "%s.pub.json", plan->name);
    return plan->replaces != NULL && access(path, F_OK) == 0;
}

int32_t hats_trail_init_main(const hats_arguments *arguments) {
    const char *directory = arguments->operands[0];
    const char *log_key_path = hats_flag_value(arguments, "log-key");
    hats_ed25519_key log_key = {0};
    hats_trail_plan plan = {.name = hats_flag_value(arguments, "name"),
                            .tenant = hats_flag_value(arguments, "tenant"),
                            .origin = hats_flag_value(arguments, "origin"),
                            .log_key = &log_key};
    hats_trail_names old;
    hats_trail_identity identity;
    chosen_key chosen = {0};
    hats_error error;
    bool ok = log_key_path != NULL ? hats_ed25519_load(&log_key, log_key_path, &error)
                                   : hats_ed25519_generate(&log_key, &error);
    ok = ok &&
         find_replaced(hats_flag_value(arguments, "replaces"), &old, &plan.replaces, &error) &&
         hats_trail_name(&plan, &identity, &error) && hats_trail_check_place(directory, &error) &&
         choose_key(arguments, &chosen, &error) &&
         write_public_key(&chosen, plan.name, is_successor_beside(&plan), &error) &&
         hats_trail_create(directory, &identity, &chosen.key, &log_key, &error);
    if (ok) {
        hats_print_line("Trail       %s, in %s", plan.name, directory);
        hats_print_line("Origin      %s", identity.names.origin);
    }
    hats_ed25519_free(&log_key);
    return conclude(&chosen, ok, &error);
}

int32_t hats_trail_key_main(const hats_arguments *arguments) {
    const char *directory = arguments->operands[0];
    hats_trail_identity identity;
    chosen_key chosen = {0};
    hats_error error;
    const bool ok = hats_home_identify(directory, &identity, &error) &&
                    choose_key(arguments, &chosen, &error) &&
                    write_public_key(&chosen, identity.names.name, true, &error) &&
                    hats_trail_change_key(directory, &chosen.key, &error);
    if (ok) {
        hats_print_line("Trail       %s, from the next segment that closes", identity.names.name);
        hats_print_line("Old key id  %s", hats_hex32(identity.key.id).text);
    }
    return conclude(&chosen, ok, &error);
}
