/* Only calls that OpenSSL 3.0 has too are used here, so that it compiles against either. */
#include "keys/fips.h"

#include "crypto/openssl.h"

#include <openssl/err.h>
#include <openssl/params.h>
#include <openssl/rand.h>

#define ML_DSA "ML-DSA-65"
#define SLH_DSA "SLH-DSA-SHA2-128f"

static bool openssl_failed(hats_error *error, const char *action, const char *family) {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    hats_error_set(error, true, 0, 0, "%s could not %s (%s): %s", hats_openssl_version(), action,
                   family, reason != NULL ? reason : "out of memory");
    ERR_clear_error();
    return false;
}

bool hats_fips_generate(hats_key_material *material, hats_error *error) {
    if (RAND_priv_bytes(material->ml_dsa_seed, sizeof material->ml_dsa_seed) != 1) {
        return openssl_failed(error, "make a key", ML_DSA);
    }
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, SLH_DSA, NULL);
    EVP_PKEY *key = NULL;
    size_t size = sizeof material->slh_dsa;
    const bool ok = context != NULL && EVP_PKEY_keygen_init(context) == 1 &&
                    EVP_PKEY_generate(context, &key) == 1 &&
                    EVP_PKEY_get_raw_private_key(key, material->slh_dsa, &size) == 1 &&
                    size == sizeof material->slh_dsa;
    EVP_PKEY_free(key);
    EVP_PKEY_CTX_free(context);
    return ok || openssl_failed(error, "make a key", SLH_DSA);
}

static bool get_public_key(const EVP_PKEY *key, uint8_t *out, size_t expected) {
    size_t size = expected;
    return EVP_PKEY_get_raw_public_key(key, out, &size) == 1 && size == expected;
}

bool hats_fips_import_ml_dsa(const hats_key_material *material, EVP_PKEY **key,
                             uint8_t public_key[HATS_ML_DSA_KEY_SIZE], hats_error *error) {
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string("seed", (void *)material->ml_dsa_seed,
                                sizeof material->ml_dsa_seed),
        OSSL_PARAM_END,
    };
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, ML_DSA, NULL);
    const bool ok = context != NULL && EVP_PKEY_keygen_init(context) == 1 &&
                    EVP_PKEY_CTX_set_params(context, parameters) == 1 &&
                    EVP_PKEY_generate(context, key) == 1 &&
                    get_public_key(*key, public_key, HATS_ML_DSA_KEY_SIZE);
    EVP_PKEY_CTX_free(context);
    return ok || openssl_failed(error, "read a key", ML_DSA);
}

bool hats_fips_import_slh_dsa(const hats_key_material *material, EVP_PKEY **key,
                              uint8_t public_key[HATS_SLH_DSA_KEY_SIZE], hats_error *error) {
    *key = EVP_PKEY_new_raw_private_key_ex(NULL, SLH_DSA, NULL, material->slh_dsa,
                                           sizeof material->slh_dsa);
    return (*key != NULL && get_public_key(*key, public_key, HATS_SLH_DSA_KEY_SIZE)) ||
           openssl_failed(error, "read a key", SLH_DSA);
}

bool hats_fips_sign(EVP_PKEY *key, hats_bytes message, uint8_t *signature, size_t size,
                    hats_error *error) {
    static const uint8_t nothing = 0; /* OpenSSL gives NULL other meanings than "empty" */
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    size_t written = size;
    const bool ok = context != NULL &&
                    EVP_DigestSignInit_ex(context, NULL, NULL, NULL, NULL, key, NULL) == 1 &&
                    EVP_DigestSign(context, signature, &written,
                                   message.size > 0 ? message.data : &nothing, message.size) == 1 &&
                    written == size;
    EVP_MD_CTX_free(context);
    return ok || openssl_failed(error, "sign", EVP_PKEY_get0_type_name(key));
}
