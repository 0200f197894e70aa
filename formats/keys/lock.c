/* Encrypts a key under a passphrase: scrypt, then AES-256-GCM with the key id as associated data.
 */
#include "canon/text.h"
#include "crypto/falcon_signer/sampler.h"
#include "crypto/openssl.h"
#include "keys/file.h"

#include <openssl/evp.h>

enum {
    /* Three passes over 32 MiB, so that sealing with an encrypted key stays within 64 MB. */
    SCRYPT_N = 1 << 15,
    SCRYPT_R = 8,
    SCRYPT_P = 3,
    MAX_SCRYPT_R = 32,
    MAX_SCRYPT_P = 16,
    MAX_SCRYPT_MEMORY = 1 << 30,
    CIPHER_KEY_SIZE = 32,
    SECRET_SIZE = sizeof(hats_key_material),
};

_Static_assert(SECRET_SIZE == 32 + HATS_FALCON_SECRET_SIZE + 64, "the stored form has no padding");

static bool check_costs(const hats_key_file *file, hats_error *error) {
    const uint64_t n = file->scrypt_n;
    const bool is_allowed = n >= 2 && (n & (n - 1)) == 0 && file->scrypt_r >= 2 &&
                            file->scrypt_r <= MAX_SCRYPT_R && file->scrypt_p >= 1 &&
                            file->scrypt_p <= MAX_SCRYPT_P &&
                            128 * n * file->scrypt_r <= MAX_SCRYPT_MEMORY;
    return is_allowed || hats_fail(error, "its scrypt costs are outside what hats accepts");
}

/* Keyboards differ in how they spell an accent, so text is taken in NFC. */
static bool derive(OSSL_LIB_CTX *library, const hats_key_file *file, hats_bytes passphrase,
                   uint8_t key[CIPHER_KEY_SIZE], hats_error *error) {
    char normal[HATS_TEXT_MAX + 1];
    if (hats_text_normalise(passphrase, normal) == NULL) {
        passphrase = hats_bytes_of(normal);
    }
    const bool ok =
        EVP_PBE_scrypt_ex((const char *)passphrase.data, passphrase.size, file->salt,
                          sizeof file->salt, file->scrypt_n, file->scrypt_r, file->scrypt_p,
                          UINT32_MAX, key, CIPHER_KEY_SIZE, library, NULL) == 1;
    OPENSSL_cleanse(normal, sizeof normal);
    return ok || hats_out_of_memory(error);
}

/* Encrypts or decrypts `file->secret` in place; encrypting sets the tag, and decrypting checks it.
 */
static bool apply_cipher(hats_key_file *file, hats_bytes passphrase, bool is_encrypting,
                         hats_error *error) {
    uint8_t key[CIPHER_KEY_SIZE];
    OSSL_LIB_CTX *library = hats_openssl_context(error);
    if (library == NULL || !derive(library, file, passphrase, key, error)) {
        return false;
    }
    EVP_CIPHER *aes = EVP_CIPHER_fetch(library, "AES-256-GCM", NULL);
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int size = 0;
    const bool has_run =
        aes != NULL && cipher != NULL &&
        EVP_CipherInit_ex2(cipher, aes, key, file->nonce, is_encrypting, NULL) == 1 &&
        EVP_CipherUpdate(cipher, NULL, &size, file->key_id, sizeof file->key_id) == 1 &&
        EVP_CipherUpdate(cipher, file->secret, &size, file->secret, SECRET_SIZE) == 1 &&
        (is_encrypting ||
         EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, sizeof file->tag, file->tag) == 1);
    uint8_t nothing[EVP_MAX_BLOCK_LENGTH];
    const bool ok = has_run && EVP_CipherFinal_ex(cipher, nothing, &size) == 1 &&
                    (!is_encrypting || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG,
                                                           sizeof file->tag, file->tag) == 1);
    EVP_CIPHER_CTX_free(cipher);
    EVP_CIPHER_free(aes);
    OPENSSL_cleanse(key, sizeof key);
    if (!ok && has_run && !is_encrypting) {
        const uint8_t last = passphrase.size > 0 ? passphrase.data[passphrase.size - 1] : 0;
        return hats_fail(error, "wrong passphrase%s",
                         last == ' ' || last == '\t' ? "; it ends with white space, which counts"
                                                     : "");
    }
    return ok || hats_fault(error, "%s could not run AES-256-GCM", hats_openssl_version());
}

bool hats_key_file_lock(const hats_secret_key *key, hats_bytes passphrase, hats_key_file *file,
                        hats_error *error) {
    *file = (hats_key_file){.is_encrypted = passphrase.size > 0};
    memcpy(file->key_id, hats_secret_key_public(key)->id, sizeof file->key_id);
    memcpy(file->secret, hats_secret_key_material(key), SECRET_SIZE);
    if (!file->is_encrypted) {
        return true;
    }
    file->scrypt_n = SCRYPT_N;
    file->scrypt_r = SCRYPT_R;
    file->scrypt_p = SCRYPT_P;
    return hats_system_random(file->salt, sizeof file->salt, error) &&
           hats_system_random(file->nonce, sizeof file->nonce, error) &&
           apply_cipher(file, passphrase, true, error);
}

static bool decrypt(hats_key_file *file, hats_bytes passphrase, hats_error *error) {
    if (passphrase.size == 0) {
        return hats_fail(error, "the key is encrypted, and no passphrase was given");
    }
    return check_costs(file, error) && apply_cipher(file, passphrase, false, error);
}

hats_secret_key *hats_key_file_unlock(const hats_key_file *file, hats_bytes passphrase,
                                      hats_error *error) {
    hats_key_file clear = *file;
    hats_secret_key *key = NULL;
    if (!file->is_encrypted || decrypt(&clear, passphrase, error)) {
        key = hats_secret_key_from((const hats_key_material *)clear.secret, error);
    }
    hats_key_file_wipe(&clear);
    if (key != NULL && memcmp(hats_secret_key_public(key)->id, file->key_id, HATS_HASH_SIZE) != 0) {
        (void)hats_fail(error, "the secret key file is damaged: the key is not the one that its "
                               "key_id names; restore it from a copy");
        hats_secret_key_free(key);
        return NULL;
    }
    return key;
}
