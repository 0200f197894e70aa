#include "stamp/stamp.h"

#include "crypto/openssl.h"

#include <openssl/rand.h>

/* Every part has a fixed length, so the request is three constants around two values. */
bool hats_stamp_request(const uint8_t digest[HATS_HASH_SIZE], hats_stamp_nonce *nonce,
                        hats_buffer *out, hats_error *error) {
    static const char before_digest[] =
        "\x30\x43"                                                     /* TimeStampReq */
        "\x02\x01\x01"                                                 /* version 1 */
        "\x30\x31"                                                     /* messageImprint */
        "\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00" /* SHA-256 */
        "\x04\x20";
    static const uint8_t before_nonce[] = {0x02, HATS_STAMP_NONCE_SIZE};
    static const uint8_t wants_certificates[] = {0x01, 0x01, 0xff};
    OSSL_LIB_CTX *library = hats_openssl_context(error);
    if (library == NULL) {
        return false;
    }
    if (RAND_bytes_ex(library, nonce->bytes, sizeof nonce->bytes, 0) != 1) {
        return hats_fault(error, "OpenSSL gave no random bytes");
    }
    nonce->bytes[0] = (uint8_t)((nonce->bytes[0] & 0x3f) | 0x40); /* positive, with no leading 0 */
    hats_buffer_append(out, before_digest, sizeof before_digest - 1);
    hats_buffer_append(out, digest, HATS_HASH_SIZE);
    hats_buffer_append(out, before_nonce, sizeof before_nonce);
    hats_buffer_append(out, nonce->bytes, sizeof nonce->bytes);
    hats_buffer_append(out, wants_certificates, sizeof wants_certificates);
    return !out->failed || hats_out_of_memory(error);
}
