/* Signs standard input with the ML-DSA-65 key of a seed, and prints the key and the signature in
 * hex. */
#include "base/file.h"
#include "base/hex.h"
#include "crypto/fips_signer/ml_dsa.h"

#include <stdio.h>

static bool sign(const char *name, hats_bytes message, hats_buffer *out, hats_error *error) {
    static hats_ml_dsa_signer signer;
    const uint8_t zeros[HATS_ML_DSA_RANDOM_SIZE] = {0};
    uint8_t seed[HATS_ML_DSA_SEED_SIZE];
    uint8_t public_key[HATS_ML_DSA_KEY_SIZE];
    uint8_t signature[HATS_ML_DSA_SIGNATURE_SIZE];
    hats_sha3_256(name, strlen(name), seed);
    hats_ml_dsa_generate(seed, &signer, public_key);
    hats_ml_dsa_sign(&signer, (hats_bytes){0}, message, zeros, signature);
    hats_hex_append(out, public_key, sizeof public_key);
    hats_buffer_append_byte(out, ' ');
    hats_hex_append(out, signature, sizeof signature);
    return !out->failed || hats_out_of_memory(error);
}

int main(int argc, char **argv) {
    hats_buffer message = {0};
    hats_buffer out = {0};
    hats_error error = {.message = "usage: h33_signer SEED <MESSAGE"};
    const bool ok = argc == 2 && hats_fd_read_all(0, "standard input", 1 << 20, &message, &error) &&
                    sign(argv[1], hats_buffer_bytes(&message), &out, &error);
    (void)fprintf(ok ? stdout : stderr, "%s\n", ok ? hats_buffer_text(&out) : error.message);
    hats_buffer_free(&message);
    hats_buffer_free(&out);
    return ok ? 0 : 1;
}
