/* What the files that check a reply share. */
#ifndef HATS_STAMP_TOKEN_H
#define HATS_STAMP_TOKEN_H

#include "stamp/stamp.h"

#include <openssl/cms.h>
#include <openssl/ts.h>

struct hats_stamp_authority {
    STACK_OF(X509) * certificates;
};

/* A reply while it is checked. Each step returns false once it has given `stamp` a verdict. */
typedef struct {
    OSSL_LIB_CTX *library;
    const hats_stamp_expectation *expected;
    hats_stamp *stamp;

    CMS_ContentInfo *cms;
    CMS_SignerInfo *signer_info; /* within `cms` */
    TS_TST_INFO *statement;
    X509 *signer;           /* held by `signer_info` */
    STACK_OF(X509) * known; /* the token's and the authorities' certificates */
} hats_token;

static inline hats_bytes hats_asn1_bytes(const ASN1_STRING *string) {
    return (hats_bytes){ASN1_STRING_get0_data(string), (size_t)ASN1_STRING_length(string)};
}

HATS_PRINTF(3, 4)
void hats_token_judge(hats_token *token, hats_stamp_verdict verdict, const char *format, ...);

#define hats_token_invalid(token, ...) \
    (hats_token_judge(token, HATS_STAMP_INVALID, __VA_ARGS__), hats_false())
#define hats_token_untrusted(token, ...) \
    (hats_token_judge(token, HATS_STAMP_UNTRUSTED, __VA_ARGS__), hats_false())

/* reply.c: sets `cms`, `signer_info` and `statement`. */
HATS_MUST_USE bool hats_token_read(hats_token *token, hats_bytes reply);

/* statement.c: holds what is signed against what is expected, and sets the stamp's two times. */
HATS_MUST_USE bool hats_token_check_statement(hats_token *token);

/* chain.c: finds the authority that backs `signer`, and sets the rest of the stamp. */
HATS_MUST_USE bool hats_token_check_chain(hats_token *token);

/* signer_name.c: the signed attribute that names the signer's certificate. */
HATS_MUST_USE bool hats_token_check_signer_name(hats_token *token);

/* statement.c: the length of the digest if it is SHA-256, SHA-384 or SHA-512, and otherwise 0. */
size_t hats_token_digest_size(const X509_ALGOR *algorithm);

/* chain.c: the kind of a certificate's key, whether or not this OpenSSL can use it. */
int hats_token_key_kind(const X509 *certificate);

#endif
