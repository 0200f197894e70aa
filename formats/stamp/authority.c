#include "stamp/token.h"

#include "base/utf16.h"
#include "crypto/openssl.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>

static bool add_certificate(hats_stamp_authority *authority, OSSL_LIB_CTX *library,
                            const uint8_t *der, long size, hats_error *error) {
    X509 *certificate = X509_new_ex(library, NULL);
    if (certificate == NULL) {
        return hats_out_of_memory(error);
    }
    const bool ok =
        (d2i_X509(&certificate, &der, size) != NULL ||
         hats_fail(error, "certificate number %d in it is damaged",
                   sk_X509_num(authority->certificates) + 1)) &&
        (sk_X509_push(authority->certificates, certificate) > 0 || hats_out_of_memory(error));
    if (!ok) {
        X509_free(certificate);
    }
    return ok;
}

/* PEM_read_bio_X509 would pass over a private key, which a journal would then keep with the file.
 */
static bool read_blocks(hats_stamp_authority *authority, OSSL_LIB_CTX *library, BIO *in,
                        hats_error *error) {
    char *label = NULL;
    char *header = NULL;
    uint8_t *der = NULL;
    long size = 0;
    bool ok = true;
    while (ok && PEM_read_bio(in, &label, &header, &der, &size) == 1) {
        if (strstr(label, "PRIVATE KEY") != NULL) {
            ok = hats_fail(error, "it holds a private key; give only the authority's certificates");
        } else if (strcmp(label, PEM_STRING_X509) == 0) {
            ok = add_certificate(authority, library, der, size, error);
        }
        OPENSSL_free(label);
        OPENSSL_free(header);
        OPENSSL_clear_free(der, (size_t)size);
    }
    return ok &&
           (ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE ||
            hats_fail(error, "a PEM block in it is damaged or cut short; get the file again"));
}

static bool read_certificates(hats_stamp_authority *authority, hats_bytes pem, hats_error *error) {
    OSSL_LIB_CTX *library = hats_openssl_context(error);
    if (library == NULL) {
        return false;
    }
    if (hats_starts_as_utf16(pem)) {
        return hats_fail(error, "it is in UTF-16; save it as UTF-8");
    }
    if (hats_bytes_start_with(pem, "\x30\x82")) {
        return hats_fail(error,
                         "it is in DER, not PEM; convert it with `openssl x509 -inform DER`");
    }
    if (pem.size > HATS_STAMP_MAX_PEM) {
        return hats_fail(error, "it is larger than %d bytes", HATS_STAMP_MAX_PEM);
    }
    BIO *in = BIO_new_mem_buf(pem.size > 0 ? (const void *)pem.data : "", (int)pem.size);
    const bool ok =
        in != NULL ? read_blocks(authority, library, in, error) : hats_out_of_memory(error);
    BIO_free(in);
    ERR_clear_error();
    return ok && (sk_X509_num(authority->certificates) > 0 ||
                  hats_fail(error, "it holds no certificate, which would start with the line "
                                   "-----BEGIN CERTIFICATE-----"));
}

hats_stamp_authority *hats_stamp_authority_parse(hats_bytes pem, hats_error *error) {
    hats_stamp_authority *authority = calloc(1, sizeof *authority);
    if (authority != NULL) {
        authority->certificates = sk_X509_new_null();
    }
    if (authority == NULL || authority->certificates == NULL) {
        (void)hats_out_of_memory(error);
    } else if (read_certificates(authority, pem, error)) {
        return authority;
    }
    hats_stamp_authority_free(authority);
    return NULL;
}

void hats_stamp_authority_free(hats_stamp_authority *authority) {
    if (authority != NULL) {
        sk_X509_pop_free(authority->certificates, X509_free);
        free(authority);
    }
}
