/* The public function that makes a trail. */
#include "shared.h"

#include "keys/file.h"
#include "tools/record/writer/create.h"

#include <unistd.h>

static bool check_plan(const hats_producer_trail_plan *plan, hats_error *error) {
    if (plan->size != sizeof *plan) {
        return hats_fail(error, "the plan is not of this release: set `size` to its size, or "
                                "upgrade the library");
    }
    if (plan->name == NULL) {
        return hats_fail(error, "a trail needs a name");
    }
    return (plan->public_key_path != NULL) != (plan->key_path != NULL) ||
           hats_fail(error, "give either a file for the new key's public half, or a key to sign "
                            "with");
}

static bool create_with_key(const char *directory, const hats_producer_trail_plan *plan,
                            hats_trail_identity *identity, const hats_ed25519_key *log_key,
                            hats_error *error) {
    const hats_bytes passphrase = hats_bytes_of(plan->passphrase != NULL ? plan->passphrase : "");
    const bool is_new = plan->key_path == NULL;
    hats_secret_key *secret = is_new ? hats_secret_key_generate(error)
                                     : hats_secret_key_load(plan->key_path, passphrase, error);
    const hats_trail_key key = {secret, plan->key_path, passphrase};
    bool ok = secret != NULL &&
              (!is_new || hats_trail_write_public_key(secret, plan->public_key_path, error));
    if (ok && !hats_trail_create(directory, identity, &key, log_key, error)) {
        ok = false;
        if (is_new) {
            (void)unlink(plan->public_key_path);
        }
    }
    hats_secret_key_free(secret);
    return ok;
}

bool hats_producer_trail_create(const char *directory, const hats_producer_trail_plan *plan,
                                hats_producer_error *error) {
    hats_error cause;
    if (!check_plan(plan, &cause)) {
        return hats_trail_conclude(false, &cause, error);
    }
    hats_ed25519_key log_key = {0};
    const hats_trail_plan names = {.name = plan->name, .tenant = plan->tenant, .log_key = &log_key};
    hats_trail_identity identity;
    const bool ok = hats_ed25519_generate(&log_key, &cause) &&
                    hats_trail_name(&names, &identity, &cause) &&
                    hats_trail_check_place(directory, &cause) &&
                    create_with_key(directory, plan, &identity, &log_key, &cause);
    hats_ed25519_free(&log_key);
    return hats_trail_conclude(ok, &cause, error);
}
