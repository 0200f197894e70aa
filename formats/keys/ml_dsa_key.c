/* Only calls that OpenSSL 3.0 has too are used here, so that it compiles against either. */
#include "keys/ml_dsa_key.h"

#include "crypto/falcon_signer/sampler.h"
#include "crypto/openssl.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <stdlib.h>

#define ML_DSA "ML-DSA-65"

static bool openssl_failed(hats_error *error, const char *action) {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    hats_error_set(error, true, 0, 0, "%s could not %s (" ML_DSA "): %s", hats_openssl_version(),
                   action, reason != NULL ? reason : "out of memory");
    ERR_clear_error();
    return false;
}

static bool open_with_openssl(EVP_PKEY **key, const uint8_t *seed, uint8_t *public_key,
                              hats_error *error) {
    OSSL_LIB_CTX *library = hats_openssl_context(error);
    if (library == NULL) {
        return false;
    }
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string("seed", (void *)seed, HATS_ML_DSA_SEED_SIZE),
        OSSL_PARAM_END,
    };
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, ML_DSA, NULL);
    size_t size = HATS_ML_DSA_KEY_SIZE;
    const bool ok =
        context != NULL && EVP_PKEY_keygen_init(context) == 1 &&
        EVP_PKEY_CTX_set_params(context, parameters) == 1 && EVP_PKEY_generate(context, key) == 1 &&
        EVP_PKEY_get_raw_public_key(*key, public_key, &size) == 1 && size == HATS_ML_DSA_KEY_SIZE;
    EVP_PKEY_CTX_free(context);
    return ok || openssl_failed(error, "read a key");
}

bool hats_ml_dsa_secret_open(hats_ml_dsa_secret *key, const uint8_t seed[HATS_ML_DSA_SEED_SIZE],
                             uint8_t public_key[HATS_ML_DSA_KEY_SIZE], hats_error *error) {
    if (hats_openssl_has_post_quantum()) {
        return open_with_openssl(&key->openssl, seed, public_key, error);
    }
    key->own = malloc(sizeof *key->own);
    if (key->own == NULL) {
        return hats_out_of_memory(error);
    }
    hats_ml_dsa_generate(seed, key->own, public_key);
    return true;
}

void hats_ml_dsa_secret_close(hats_ml_dsa_secret *key) {
    EVP_PKEY_free(key->openssl);
    if (key->own != NULL) {
        OPENSSL_cleanse(key->own, sizeof *key->own);
        free(key->own);
    }
    *key = (hats_ml_dsa_secret){0};
}

static bool sign_with_openssl(EVP_PKEY *key, hats_bytes message, uint8_t *signature,
                              hats_error *error) {
    static const uint8_t nothing = 0; /* OpenSSL gives NULL other meanings than "empty" */
    OSSL_LIB_CTX *library = hats_openssl_context(error);
    if (library == NULL) {
        return false;
    }
    const uint8_t *data = message.size > 0 ? message.data : &nothing;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    size_t size = HATS_ML_DSA_SIGNATURE_SIZE;
    const bool ok = context != NULL &&
                    EVP_DigestSignInit_ex(context, NULL, NULL, library, NULL, key, NULL) == 1 &&
                    EVP_DigestSign(context, signature, &size, data, message.size) == 1 &&
                    size == HATS_ML_DSA_SIGNATURE_SIZE;
    EVP_MD_CTX_free(context);
    return ok || openssl_failed(error, "sign");
}

bool hats_ml_dsa_secret_sign(const hats_ml_dsa_secret *key, hats_bytes message,
                             uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE], hats_error *error) {
    if (key->openssl != NULL) {
        return sign_with_openssl(key->openssl, message, signature, error);
    }
    uint8_t random[HATS_ML_DSA_RANDOM_SIZE];
    if (!hats_system_random(random, sizeof random, error)) {
        return false;
    }
    hats_ml_dsa_sign(key->own, (hats_bytes){0}, message, random, signature);
    OPENSSL_cleanse(random, sizeof random);
    return true;
}
