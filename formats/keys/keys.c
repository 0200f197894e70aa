#include "keys/keys.h"

#include "crypto/openssl.h"
#include "keys/fips.h"

#include <stdlib.h>

struct hats_secret_key {
    hats_key_material material;
    hats_public_key public_key;
    EVP_PKEY *ml_dsa;
    hats_falcon_signer *falcon;
    EVP_PKEY *slh_dsa;
};

enum {
    FALCON_OFFSET = HATS_ML_DSA_KEY_SIZE,
    SLH_DSA_OFFSET = FALCON_OFFSET + HATS_FALCON_KEY_SIZE
};

static bool import_parts(hats_secret_key *key, hats_error *error) {
    uint8_t *public_bytes = key->public_key.bytes;
    key->falcon =
        hats_falcon_signer_new((hats_bytes){key->material.falcon, sizeof key->material.falcon},
                               public_bytes + FALCON_OFFSET, error);
    if (key->falcon == NULL ||
        !hats_fips_import_ml_dsa(&key->material, &key->ml_dsa, public_bytes, error) ||
        !hats_fips_import_slh_dsa(&key->material, &key->slh_dsa, public_bytes + SLH_DSA_OFFSET,
                                  error)) {
        return false;
    }
    hats_sha3_256(public_bytes, HATS_PUBLIC_KEY_SIZE, key->public_key.id);
    return true;
}

hats_secret_key *hats_secret_key_from(const hats_key_material *material, hats_error *error) {
    if (!hats_openssl_init_post_quantum("signing", error)) {
        return NULL;
    }
    hats_secret_key *key = calloc(1, sizeof *key);
    if (key == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    key->material = *material;
    if (!import_parts(key, error)) {
        hats_secret_key_free(key);
        return NULL;
    }
    return key;
}

hats_secret_key *hats_secret_key_generate(hats_error *error) {
    hats_key_material material;
    const bool ok = hats_openssl_init_post_quantum("making a key", error) &&
                    hats_fips_generate(&material, error) &&
                    hats_falcon_generate(material.falcon, error);
    hats_secret_key *key = ok ? hats_secret_key_from(&material, error) : NULL;
    OPENSSL_cleanse(&material, sizeof material);
    return key;
}

void hats_secret_key_free(hats_secret_key *key) {
    if (key != NULL) {
        EVP_PKEY_free(key->ml_dsa);
        hats_falcon_signer_free(key->falcon);
        EVP_PKEY_free(key->slh_dsa);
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
    hats_verifier *verifier =
        hats_verifier_new(hats_cpu_at_most(UINT32_MAX), HATS_ENGINE_BUILTIN, error);
    const bool ok =
        verifier != NULL && hats_verify_batch(verifier, checks, HATS_FAMILY_COUNT, error);
    hats_verifier_free(verifier);
    return ok && ((checks[0].holds && checks[1].holds && checks[2].holds) ||
                  hats_fault(error, "a new signature does not verify, and was discarded; the "
                                    "secret key is damaged, or this machine is faulty"));
}

bool hats_secret_key_sign(const hats_secret_key *key, hats_bytes message,
                          hats_triple_signature *signature, hats_error *error) {
    const bool ok =
        hats_fips_sign(key->ml_dsa, message, signature->ml_dsa, sizeof signature->ml_dsa, error) &&
        hats_falcon_sign(key->falcon, message, signature->falcon, &signature->falcon_size, error) &&
        hats_fips_sign(key->slh_dsa, message, signature->slh_dsa, sizeof signature->slh_dsa,
                       error) &&
        check_own_signature(key, message, signature, error);
    if (!ok) {
        OPENSSL_cleanse(signature, sizeof *signature);
    }
    return ok;
}
