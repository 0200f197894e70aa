#include "signing.h"

#include "crypto/openssl.h"

#include <openssl/evp.h>

signing_case signing_case_of(hats_family family, uint32_t number) {
    signing_case c = {.family = family};
    uint8_t bytes[4];
    hats_store_le(bytes, number, sizeof bytes);
    hats_keccak stream;
    hats_shake128_init(&stream);
    hats_keccak_absorb(&stream, bytes, sizeof bytes);
    hats_keccak_squeeze(&stream, c.seed, sizeof c.seed);
    hats_keccak_squeeze(&stream, c.random, sizeof c.random);
    hats_keccak_squeeze(&stream, c.context, sizeof c.context);
    hats_keccak_squeeze(&stream, c.message, sizeof c.message);
    hats_keccak_squeeze(&stream, bytes, sizeof bytes);
    c.context_size = number % 2 == 0 ? 0 : bytes[0];
    c.message_size = (size_t)hats_load_le(bytes + 1, 3) % sizeof c.message;
    if (number == 0) {
        c.message_size = 0;
    } else if (number == 1) {
        c.context_size = sizeof c.context;
        c.message_size = sizeof c.message;
    }
    return c;
}

void sign_with_ours(const hats_backend *backend, const signing_case *c, signing_result *out) {
    const hats_bytes context = {c->context_size > 0 ? c->context : NULL, c->context_size};
    const hats_bytes message = {c->message_size > 0 ? c->message : NULL, c->message_size};
    memset(out, 0, sizeof *out);
    if (c->family == HATS_ML_DSA_65) {
        static hats_ml_dsa_signer signer;
        hats_ml_dsa_generate(c->seed, &signer, out->key);
        hats_ml_dsa_sign(&signer, context, message, c->random, out->signature);
        return;
    }
    static uint8_t secret[HATS_SLH_DSA_SECRET_SIZE];
    memcpy(secret, c->seed, HATS_SLH_DSA_SEED_SIZE);
    hats_slh_dsa_generate(backend, secret);
    memcpy(out->key, secret + HATS_SLH_DSA_PUBLIC_OFFSET, HATS_SLH_DSA_KEY_SIZE);
    hats_slh_dsa_sign(backend, secret, context, message, c->random, out->signature);
}

static const struct {
    const char *name;
    size_t seed_size;
    size_t random_size;
} families[HATS_FAMILY_COUNT] = {
    [HATS_ML_DSA_65] = {"ML-DSA-65", HATS_ML_DSA_SEED_SIZE, HATS_ML_DSA_RANDOM_SIZE},
    [HATS_SLH_DSA_128F] = {"SLH-DSA-SHA2-128f", HATS_SLH_DSA_SEED_SIZE, HATS_SLH_DSA_RANDOM_SIZE},
};

EVP_PKEY *openssl_key_of(const signing_case *c) {
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string("seed", (void *)c->seed, families[c->family].seed_size),
        OSSL_PARAM_END,
    };
    hats_error error;
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context =
        EVP_PKEY_CTX_new_from_name(hats_openssl_context(&error), families[c->family].name, NULL);
    if (context != NULL && EVP_PKEY_keygen_init(context) == 1 &&
        EVP_PKEY_CTX_set_params(context, parameters) == 1) {
        EVP_PKEY_generate(context, &key);
    }
    EVP_PKEY_CTX_free(context);
    return key;
}

bool openssl_sign(EVP_PKEY *key, const signing_case *c, uint8_t *signature) {
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string("context-string", (void *)c->context, c->context_size),
        OSSL_PARAM_octet_string("test-entropy", (void *)c->random, families[c->family].random_size),
        OSSL_PARAM_END,
    };
    hats_error error;
    OSSL_LIB_CTX *library = hats_openssl_context(&error);
    size_t size = HATS_SLH_DSA_SIGNATURE_SIZE;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool ok =
        context != NULL &&
        EVP_DigestSignInit_ex(context, NULL, NULL, library, NULL, key, parameters) == 1 &&
        EVP_DigestSign(context, signature, &size, c->message, c->message_size) == 1;
    EVP_MD_CTX_free(context);
    return ok;
}

bool sign_with_openssl(const signing_case *c, signing_result *out) {
    memset(out, 0, sizeof *out);
    size_t size = sizeof out->key;
    EVP_PKEY *key = openssl_key_of(c);
    const bool ok = key != NULL && EVP_PKEY_get_raw_public_key(key, out->key, &size) == 1 &&
                    openssl_sign(key, c, out->signature);
    EVP_PKEY_free(key);
    return ok;
}
