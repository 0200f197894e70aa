/* formats/stamp for test_replies.py. Like a program that embeds libhats, it lets OpenSSL load its
 * configuration.
 *
 *     request DIGEST FILE                writes a request, and prints its nonce
 *     check DIGEST NONCE|- REPLY PEM...  prints the verdict, and then why or the proven time
 *     digest BUNDLE                      prints the seal digest */
#include "base/file.h"
#include "base/hex.h"
#include "canon/time.h"
#include "stamp/bundle.h"
#include "stamp/stamp.h"

#include <stdio.h>

static bool decode(const char *text, uint8_t *out, size_t size, hats_error *error) {
    return hats_hex_decode(hats_bytes_of(text), out, size) || hats_fail(error, "bad hex: %s", text);
}

static bool request(char **words, hats_error *error) {
    uint8_t digest[HATS_HASH_SIZE];
    hats_stamp_nonce nonce;
    hats_buffer der = {0};
    const bool ok =
        decode(words[0], digest, sizeof digest, error) &&
        hats_stamp_request(digest, &nonce, &der, error) &&
        hats_file_write(words[1], hats_buffer_bytes(&der), 0666, HATS_REPLACE_EXISTING, error);
    if (ok) {
        char text[2 * sizeof nonce.bytes + 1];
        hats_hex_encode(nonce.bytes, sizeof nonce.bytes, text);
        puts(text);
    }
    hats_buffer_free(&der);
    return ok;
}

static bool check(char **words, hats_error *error) {
    static const char *const verdicts[] = {"invalid", "untrusted", "valid"};
    uint8_t digest[64];
    hats_stamp_nonce nonce;
    hats_stamp_authority *authorities[4] = {0};
    hats_stamp_expectation expected = {.digest = {digest, strnlen(words[0], 2 * sizeof digest) / 2},
                                       .nonce = words[1][0] != '-' ? &nonce : NULL,
                                       .authorities = authorities};
    hats_buffer file = {0};
    bool ok = decode(words[0], digest, expected.digest.size, error) &&
              (expected.nonce == NULL || decode(words[1], nonce.bytes, sizeof nonce.bytes, error));
    for (size_t i = 0; ok && i < HATS_COUNT(authorities) && words[3 + i] != NULL; i++) {
        ok = hats_file_read(words[3 + i], HATS_STAMP_MAX_PEM, &file, error) &&
             (authorities[i] = hats_stamp_authority_parse(hats_buffer_bytes(&file), error)) != NULL;
        expected.authority_count++;
        hats_buffer_free(&file);
    }
    hats_stamp stamp;
    ok = ok && hats_file_read(words[2], HATS_STAMP_MAX_PEM, &file, error) &&
         hats_stamp_check(hats_buffer_bytes(&file), &expected, &stamp, error);
    if (ok && stamp.verdict == HATS_STAMP_VALID) {
        printf("valid: %s by %zu\n", hats_time_format(stamp.proven_time).text, stamp.authority);
    } else if (ok) {
        printf("%s: %s\n", verdicts[stamp.verdict], stamp.why);
    }
    for (size_t i = 0; i < HATS_COUNT(authorities); i++) {
        hats_stamp_authority_free(authorities[i]);
    }
    hats_buffer_free(&file);
    return ok;
}

static bool print_digest(const char *path, hats_error *error) {
    uint8_t digest[HATS_HASH_SIZE];
    return hats_bundle_file_seal_digest(path, digest, error) && puts(hats_hex32(digest).text) >= 0;
}

int main(int count, char **words) {
    hats_error error = {.message = "bad usage"};
    if ((count == 4 && strcmp(words[1], "request") == 0 && request(words + 2, &error)) ||
        (count >= 5 && strcmp(words[1], "check") == 0 && check(words + 2, &error)) ||
        (count == 3 && strcmp(words[1], "digest") == 0 && print_digest(words[2], &error))) {
        return 0;
    }
    printf("error: %s\n", error.message);
    return 2;
}
