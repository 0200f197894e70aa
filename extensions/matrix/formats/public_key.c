#include "public_key.h"

#include "base/base64.h"
#include "base/hex.h"
#include "crypto/openssl.h"
#include "json_tree.h"

#include <openssl/err.h>
#include <openssl/evp.h>

enum {
    DID_DIGITS = 16
};

static bool from_binary(hats_bytes bytes, hats_ed25519_key *key) {
    /* RFC 8410: a SubjectPublicKeyInfo for Ed25519, up to the key. */
    static const uint8_t der[] = {0x30, 0x2A, 0x30, 0x05, 0x06, 0x03,
                                  0x2B, 0x65, 0x70, 0x03, 0x21, 0x00};
    const bool is_der =
        bytes.size == sizeof der + sizeof key->bytes && memcmp(bytes.data, der, sizeof der) == 0;
    if (!is_der && bytes.size != sizeof key->bytes) {
        return false;
    }
    memcpy(key->bytes, bytes.data + (is_der ? sizeof der : 0), sizeof key->bytes);
    return true;
}

/* Drops white space and byte order marks, and the zero bytes of UTF-16, so that any editor's
 * spelling of ASCII reads the same. */
static void squeeze(hats_bytes file, hats_buffer *out) {
    static const char dropped[] = " \t\r\n\xEF\xBB\xBF\xFE\xFF";
    for (size_t i = 0; i < file.size; i++) {
        if (memchr(dropped, file.data[i], sizeof dropped) == NULL) {
            hats_buffer_append_byte(out, file.data[i]);
        }
    }
}

static bool from_text(const char *text, hats_buffer *scratch, hats_ed25519_key *key) {
    static const char opening[] = "-----BEGINPUBLICKEY-----";
    const char *pem = strstr(text, opening);
    if (pem != NULL) {
        text = pem + sizeof opening - 1;
    }
    const hats_bytes body = {(const uint8_t *)text,
                             pem != NULL ? strcspn(text, "-") : strlen(text)};
    const hats_bytes hex = strncmp(text, "0x", 2) == 0 ? hats_bytes_of(text + 2) : body;
    return hats_hex_decode(hex, key->bytes, sizeof key->bytes) ||
           (hats_base64_append_decoded(scratch, body) &&
            from_binary(hats_buffer_bytes(scratch), key));
}

bool hats_ed25519_key_read(hats_bytes file, hats_ed25519_key *key, hats_error *error) {
    hats_buffer text = {0};
    hats_buffer scratch = {0};
    hats_arena arena = {0};
    hats_error json_error = {0};
    squeeze(file, &text);
    const char *spelled = hats_buffer_text(&text);
    const bool is_private = strstr(spelled, "PRIVATEKEY") != NULL;
    if (spelled[0] == '{') {
        const hats_matrix_json *tree = hats_matrix_json_read(file, false, &arena, &json_error);
        spelled = (const char *)hats_matrix_json_text(tree, "public_key").data;
    }
    bool ok = from_text(spelled, &scratch, key) || from_binary(file, key);
    if (text.failed || scratch.failed || json_error.is_fault) {
        ok = hats_out_of_memory(error);
    } else if (is_private) {
        ok = hats_fail(error, "this is a private key; --key takes the public one");
    } else if (!ok) {
        ok = hats_fail(error, "this is not an Ed25519 public key; give its 64 hex digits, a PEM "
                              "public key, or JSON with the member public_key");
    }
    hats_arena_free(&arena);
    hats_buffer_free(&scratch);
    hats_buffer_free(&text);
    return ok;
}

bool hats_ed25519_key_is_named(const hats_ed25519_key *key, hats_bytes principal) {
    if (!hats_bytes_start_with(principal, "matrix://user/did:matrix:") &&
        !hats_bytes_start_with(principal, "matrix://agent/did:matrix:")) {
        return false;
    }
    const uint8_t *digits = principal.data + principal.size - DID_DIGITS;
    return digits[-1] == ':' && memcmp(digits, hats_hex32(key->bytes).text, DID_DIGITS) == 0;
}

bool hats_matrix_key_verify(const hats_ed25519_key *key, hats_bytes message, hats_bytes signature,
                            bool *holds, hats_error *error) {
    *holds = false;
    OSSL_LIB_CTX *library = hats_openssl_context(error);
    if (library == NULL) {
        return false;
    }
    ERR_clear_error();
    EVP_PKEY *public_key =
        EVP_PKEY_new_raw_public_key_ex(library, "ED25519", NULL, key->bytes, sizeof key->bytes);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    int verdict = -1;
    if (public_key != NULL && context != NULL &&
        EVP_DigestVerifyInit_ex(context, NULL, NULL, library, NULL, public_key, NULL) == 1) {
        verdict =
            EVP_DigestVerify(context, signature.data, signature.size, message.data, message.size);
    }
    /* OpenSSL also answers 0 when it runs out of memory. */
    for (unsigned long code; (code = ERR_get_error()) != 0;) {
        verdict = verdict == 0 && ERR_FATAL_ERROR(code) ? -1 : verdict;
    }
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(public_key);
    *holds = verdict == 1;
    return verdict >= 0 || hats_fault(error, "OpenSSL could not check an Ed25519 signature");
}
