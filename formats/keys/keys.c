#include "keys/keys.h"

#include "crypto/falcon_signer/sampler.h"
#include "crypto/fips_signer/slh_dsa.h"
#include "keys/ml_dsa_key.h"

#include <openssl/crypto.h>
#include <stdlib.h>

struct hats_secret_key {
    hats_key_material material;
    hats_public_key public_key;
    hats_backend backend;
    hats_ml_dsa_secret ml_dsa;
    hats_falcon_signer *falcon;
};

enum {
    FALCON_OFFSET = HATS_ML_DSA_KEY_SIZE,
    SLH_DSA_OFFSET = FALCON_OFFSET + HATS_FALCON_KEY_SIZE
};

/* A misspelt HATS_CPU is for the command to report; it is no fault of a key. */
static hats_backend allowed_backend(void) {
    hats_cpu cpu;
    hats_error ignored;
    if (!hats_cpu_from_environment(&cpu, &ignored)) {
        cpu = HATS_CPU_PORTABLE;
    }
    return hats_backend_for(cpu, true);
}

static bool import_parts(hats_secret_key *key, hats_error *error) {
    uint8_t *public_bytes = key->public_key.bytes;
    key->falcon =
        hats_falcon_signer_new((hats_bytes){key->material.falcon, sizeof key->material.falcon},
                               public_bytes + FALCON_OFFSET, error);
    if (key->falcon == NULL ||
        !hats_ml_dsa_secret_open(&key->ml_dsa, key->material.ml_dsa_seed, public_bytes, error)) {
        return false;
    }
    memcpy(public_bytes + SLH_DSA_OFFSET, key->material.slh_dsa + HATS_SLH_DSA_PUBLIC_OFFSET,
           HATS_SLH_DSA_KEY_SIZE);
    hats_sha3_256(public_bytes, HATS_PUBLIC_KEY_SIZE, key->public_key.id);
    return true;
}

hats_secret_key *hats_secret_key_from(const hats_key_material *material, hats_error *error) {
    hats_secret_key *key = calloc(1, sizeof *key);
    if (key == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    key->material = *material;
    key->backend = allowed_backend();
    if (!import_parts(key, error)) {
        hats_secret_key_free(key);
        return NULL;
    }
    return key;
}

hats_secret_key *hats_secret_key_generate(hats_error *error) {
    hats_key_material material;
    const bool ok = hats_system_random(material.ml_dsa_seed, sizeof material.ml_dsa_seed, error) &&
                    hats_system_random(material.slh_dsa, HATS_SLH_DSA_SEED_SIZE, error) &&
                    hats_falcon_generate(material.falcon, error);
    hats_secret_key *key = NULL;
    if (ok) {
        const hats_backend backend = allowed_backend();
        hats_slh_dsa_generate(&backend, material.slh_dsa);
        key = hats_secret_key_from(&material, error);
    }
    OPENSSL_cleanse(&material, sizeof material);
    return key;
}

void hats_secret_key_free(hats_secret_key *key) {
    if (key != NULL) {
        hats_ml_dsa_secret_close(&key->ml_dsa);
        hats_falcon_signer_free(key->falcon);
        OPENSSL_cleanse(key, sizeof *key);
        free(key);
    }
}

const hats_public_key *hats_secret_key_public(const hats_secret_key *key) {
    return &key->public_key;
}

const hats_key_material *hats_secret_key_material(const hats_secret_key *key) {
    return &key->material;
}

hats_bytes hats_triple_signature_part(const hats_triple_signature *signature, hats_family family) {
    const hats_bytes parts[HATS_FAMILY_COUNT] = {
        [HATS_ML_DSA_65] = {signature->ml_dsa, sizeof signature->ml_dsa},
        [HATS_FALCON_512] = {signature->falcon, signature->falcon_size},
        [HATS_SLH_DSA_128F] = {signature->slh_dsa, sizeof signature->slh_dsa},
    };
    return parts[family];
}

/* A signature made wrongly, by a damaged key or a hardware fault, can give the key away. */
static bool check_own_signature(const hats_secret_key *key, hats_bytes message,
                                const hats_triple_signature *signature, hats_error *error) {
    const uint8_t *public_bytes = key->public_key.bytes;
    hats_signature_check checks[HATS_FAMILY_COUNT] = {
        {.family = HATS_ML_DSA_65, .key = {public_bytes, HATS_ML_DSA_KEY_SIZE}},
        {.family = HATS_FALCON_512, .key = {public_bytes + FALCON_OFFSET, HATS_FALCON_KEY_SIZE}},
        {.family = HATS_SLH_DSA_128F,
         .key = {public_bytes + SLH_DSA_OFFSET, HATS_SLH_DSA_KEY_SIZE}},
    };
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        checks[i].message = message;
        checks[i].signature = hats_triple_signature_part(signature, checks[i].family);
    }
    hats_verifier *verifier = hats_verifier_on(key->backend, HATS_ENGINE_BUILTIN, error);
    const bool ok =
        verifier != NULL && hats_verify_batch(verifier, checks, HATS_FAMILY_COUNT, error);
    hats_verifier_free(verifier);
    return ok && ((checks[0].holds && checks[1].holds && checks[2].holds) ||
                  hats_fault(error, "a new signature does not verify, and was discarded; the "
                                    "secret key is damaged, or this machine is faulty"));
}

static bool sign_slh_dsa(const hats_secret_key *key, hats_bytes message, uint8_t *signature,
                         hats_error *error) {
    uint8_t random[HATS_SLH_DSA_RANDOM_SIZE];
    if (!hats_system_random(random, sizeof random, error)) {
        return false;
    }
    hats_slh_dsa_sign(&key->backend, key->material.slh_dsa, (hats_bytes){0}, message, random,
                      signature);
    OPENSSL_cleanse(random, sizeof random);
    return true;
}

bool hats_secret_key_sign(const hats_secret_key *key, hats_bytes message,
                          hats_triple_signature *signature, hats_error *error) {
    const bool ok =
        hats_ml_dsa_secret_sign(&key->ml_dsa, message, signature->ml_dsa, error) &&
        hats_falcon_sign(key->falcon, message, signature->falcon, &signature->falcon_size, error) &&
        sign_slh_dsa(key, message, signature->slh_dsa, error) &&
        check_own_signature(key, message, signature, error);
    if (!ok) {
        OPENSSL_cleanse(signature, sizeof *signature);
    }
    return ok;
}
