/* The least that a verifier could do: start OpenSSL and hash the file. Usage: hash_only FILE */
#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t block[64 * 1024];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (file == NULL) {
        return 2;
    }
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool ok = hash != NULL && EVP_DigestInit_ex(hash, EVP_sha256(), NULL) == 1;
    for (size_t got = 0; ok && (got = fread(block, 1, sizeof block, file)) > 0;) {
        ok = EVP_DigestUpdate(hash, block, got) == 1;
    }
    ok = ok && EVP_DigestFinal_ex(hash, block, NULL) == 1 && printf("%02x\n", block[0]) > 0;
    EVP_MD_CTX_free(hash);
    fclose(file);
    return ok ? 0 : 1;
}
