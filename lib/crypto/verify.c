/* Sorts a batch into groups of one family, and hands each group to the engines. */
#include "crypto/verify.h"

#include "crypto/falcon.h"
#include "crypto/ml_dsa.h"
#include "crypto/openssl.h"
#include "crypto/openssl_engine.h"
#include "crypto/slh_dsa.h"

#include <stdlib.h>

static const struct {
    const char *name;
    bool is_in_openssl;
    size_t key_size;
    size_t signature_min;
    size_t signature_max;
    size_t context_max;
    size_t expanded_key_size;
} families[HATS_FAMILY_COUNT] = {
    [HATS_ML_DSA_65] = {"ML-DSA-65", true, HATS_ML_DSA_KEY_SIZE, HATS_ML_DSA_SIGNATURE_SIZE,
                        HATS_ML_DSA_SIGNATURE_SIZE, HATS_CONTEXT_MAX, sizeof(hats_ml_dsa_key)},
    [HATS_FALCON_512] = {"Falcon-512", false, HATS_FALCON_KEY_SIZE, 1, HATS_FALCON_SIGNATURE_MAX, 0,
                         sizeof(hats_falcon_expanded_key)},
    [HATS_SLH_DSA_128F] = {"SLH-DSA-SHA2-128f", true, HATS_SLH_DSA_KEY_SIZE,
                           HATS_SLH_DSA_SIGNATURE_SIZE, HATS_SLH_DSA_SIGNATURE_SIZE,
                           HATS_CONTEXT_MAX, 0},
};

struct hats_verifier {
    hats_backend backend;
    hats_engine engine;
    hats_key_cache expanded_keys[HATS_FAMILY_COUNT];
    hats_openssl_engine openssl[HATS_FAMILY_COUNT];
};

typedef struct {
    hats_family family;
    size_t count;
    hats_task tasks[HATS_GROUP_MAX];
} group;

hats_verifier *hats_verifier_on(hats_backend backend, hats_engine engine, hats_error *error) {
    if (engine != HATS_ENGINE_BUILTIN && !hats_openssl_has_post_quantum()) {
        (void)hats_fail(error,
                        "verifying with OpenSSL needs OpenSSL 3.5 or later, and this build has %s; "
                        "use the built-in code, or rebuild with a newer one (make fetches it if "
                        "micromamba is on the PATH)",
                        hats_openssl_version());
        return NULL;
    }
    hats_verifier *verifier = malloc(sizeof *verifier);
    if (verifier == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    *verifier = (hats_verifier){.backend = backend, .engine = engine};
    return verifier;
}

hats_verifier *hats_verifier_new(hats_cpu cpu, hats_engine engine, hats_error *error) {
    return hats_verifier_on(hats_backend_for(cpu, true), engine, error);
}

void hats_verifier_free(hats_verifier *verifier) {
    if (verifier == NULL) {
        return;
    }
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        hats_key_cache_free(&verifier->expanded_keys[family], free);
        hats_openssl_engine_free(&verifier->openssl[family]);
    }
    free(verifier);
}

static bool has_allowed_lengths(const hats_signature_check *check) {
    return check->key.size == families[check->family].key_size &&
           check->signature.size >= families[check->family].signature_min &&
           check->signature.size <= families[check->family].signature_max &&
           check->context.size <= families[check->family].context_max;
}

static bool verify_lattice(hats_verifier *verifier, const hats_lattice_code *code, const group *g,
                           hats_error *error) {
    hats_task keyed[HATS_GROUP_MAX];
    size_t count = 0;
    for (size_t i = 0; i < g->count; i++) {
        hats_signature_check *check = g->tasks[i].check;
        hats_key_slot *slot = hats_key_cache_find(&verifier->expanded_keys[g->family], check->key);
        if (slot != NULL && slot->value == NULL) {
            slot->value =
                aligned_alloc(HATS_VECTOR_ALIGNMENT, families[g->family].expanded_key_size);
        }
        if (slot == NULL || slot->value == NULL) {
            return hats_out_of_memory(error);
        }
        slot->is_ready = slot->is_ready || code->expand_key(check->key, slot->value);
        if (slot->is_ready) {
            keyed[count++] = (hats_task){check, slot->value};
        }
    }
    if (count > 0) {
        code->verify(keyed, count);
    }
    return true;
}

static bool verify_builtin(hats_verifier *verifier, const group *g, hats_error *error) {
    const hats_backend *backend = &verifier->backend;
    if (g->family == HATS_SLH_DSA_128F) {
        if (backend->sha256.width > 0) {
            hats_slh_dsa_verify_together(backend, g->tasks, g->count);
        } else {
            hats_slh_dsa_verify(g->tasks, g->count);
        }
        return true;
    }
    return verify_lattice(
        verifier, g->family == HATS_ML_DSA_65 ? &backend->ml_dsa : &backend->falcon, g, error);
}

/* Under HATS_ENGINE_BOTH, `holds` comes in with the built-in verdict. */
static bool verify_with_openssl(hats_verifier *verifier, const group *g, hats_error *error) {
    const char *name = families[g->family].name;
    for (size_t i = 0; i < g->count; i++) {
        hats_signature_check *check = g->tasks[i].check;
        bool holds = false;
        if (!hats_openssl_engine_verify(&verifier->openssl[g->family], name, check, &holds,
                                        error)) {
            return false;
        }
        if (verifier->engine == HATS_ENGINE_BOTH && holds != check->holds) {
            return hats_fault(error,
                              "the two verifiers disagree: %s %s an %s signature that the built-in "
                              "code %s; trust neither verdict, and report this with the input",
                              hats_openssl_version(), holds ? "accepts" : "rejects", name,
                              holds ? "rejects" : "accepts");
        }
        check->holds = holds;
    }
    return true;
}

static bool verify_group(hats_verifier *verifier, const group *g, hats_error *error) {
    const hats_engine engine =
        families[g->family].is_in_openssl ? verifier->engine : HATS_ENGINE_BUILTIN;
    return (engine == HATS_ENGINE_OPENSSL || verify_builtin(verifier, g, error)) &&
           (engine == HATS_ENGINE_BUILTIN || verify_with_openssl(verifier, g, error));
}

static bool verify_family(hats_verifier *verifier, hats_family family, hats_signature_check *checks,
                          size_t count, hats_error *error) {
    group g = {.family = family};
    for (size_t i = 0; i < count; i++) {
        if (checks[i].family == family && has_allowed_lengths(&checks[i])) {
            g.tasks[g.count++].check = &checks[i];
        }
        if (g.count == HATS_GROUP_MAX || (g.count > 0 && i + 1 == count)) {
            if (!verify_group(verifier, &g, error)) {
                return false;
            }
            g.count = 0;
        }
    }
    return true;
}

static void reject_all(hats_signature_check *checks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        checks[i].holds = false;
    }
}

bool hats_verify_batch(hats_verifier *verifier, hats_signature_check *checks, size_t count,
                       hats_error *error) {
    reject_all(checks, count);
    for (uint32_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        if (!verify_family(verifier, (hats_family)family, checks, count, error)) {
            reject_all(checks, count);
            return false;
        }
    }
    return true;
}
