/* Signs standard input with the ML-DSA-65 key of a seed, and prints the key and the signature in
 * hex. */
#include "base/file.h"
#include "base/hex.h"
#include "crypto/hash.h"
#include "crypto/openssl.h"
#include "crypto/verify.h"

#include <openssl/evp.h>
#include <openssl/params.h>
#include <stdio.h>

static EVP_PKEY *key_of(const char *name) {
    uint8_t seed[HATS_HASH_SIZE];
    hats_sha3_256(name, strlen(name), seed);
    const OSSL_PARAM parameters[] = {OSSL_PARAM_octet_string("seed", seed, sizeof seed),
                                     OSSL_PARAM_END};
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "ML-DSA-65", NULL);
    if (context != NULL && EVP_PKEY_keygen_init(context) == 1 &&
        EVP_PKEY_CTX_set_params(context, parameters) == 1) {
        (void)EVP_PKEY_generate(context, &key);
    }
    EVP_PKEY_CTX_free(context);
    return key;
}

static bool sign(const char *name, hats_bytes message, hats_buffer *out) {
    uint8_t public_key[HATS_ML_DSA_KEY_SIZE];
    uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE];
    size_t key_size = sizeof public_key;
    size_t signature_size = sizeof signature;
    EVP_PKEY *key = key_of(name);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool ok =
        key != NULL && context != NULL &&
        EVP_PKEY_get_raw_public_key(key, public_key, &key_size) == 1 &&
        EVP_DigestSignInit_ex(context, NULL, NULL, NULL, NULL, key, NULL) == 1 &&
        EVP_DigestSign(context, signature, &signature_size, message.data, message.size) == 1;
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    if (ok) {
        hats_hex_append(out, public_key, key_size);
        hats_buffer_append_byte(out, ' ');
        hats_hex_append(out, signature, signature_size);
    }
    return ok && !out->failed;
}

int main(int argc, char **argv) {
    hats_buffer message = {0};
    hats_buffer out = {0};
    hats_error error = {.message = "usage: h33_signer SEED <MESSAGE"};
    const bool ok = argc == 2 && hats_openssl_init_post_quantum("signing", &error) &&
                    hats_fd_read_all(0, "standard input", 1 << 20, &message, &error) &&
                    (sign(argv[1], hats_buffer_bytes(&message), &out) ||
                     hats_fail(&error, "OpenSSL did not sign"));
    (void)fprintf(ok ? stdout : stderr, "%s\n", ok ? hats_buffer_text(&out) : error.message);
    hats_buffer_free(&message);
    hats_buffer_free(&out);
    return ok ? 0 : 1;
}
