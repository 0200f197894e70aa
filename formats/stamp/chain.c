/* Whether an authority backs the token's signer, at the time that the token states. */
#include "stamp/token.h"

#include "canon/time.h"

#include <openssl/x509v3.h>
#include <stdio.h>

int hats_token_key_kind(const X509 *certificate) {
    ASN1_OBJECT *kind = NULL;
    return X509_PUBKEY_get0_param(&kind, NULL, NULL, NULL, X509_get_X509_PUBKEY(certificate)) == 1
               ? OBJ_obj2nid(kind)
               : NID_undef;
}

/* INT64_MIN if it cannot be read. */
static int64_t expiry_of(const X509 *certificate) {
    struct tm end;
    char text[80] = "";
    if (ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end) == 1) {
        snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02dZ", end.tm_year + 1900,
                 end.tm_mon + 1, end.tm_mday, end.tm_hour, end.tm_min, end.tm_sec);
    }
    int64_t time = 0;
    return hats_time_parse(hats_bytes_of(text), 0, 0, &time) == NULL ? time : INT64_MIN;
}

/* A newer OpenSSL accepts more than 3.0 does: other kinds of key, and a certificate in its last
 * second. Refusing those makes all machines agree. */
static int check_as_openssl_3(const STACK_OF(X509) * chain, int64_t time) {
    for (int i = 0; i < sk_X509_num(chain); i++) {
        const X509 *certificate = sk_X509_value(chain, i);
        const int kind = hats_token_key_kind(certificate);
        if (kind != NID_rsaEncryption && kind != NID_rsassaPss &&
            kind != NID_X9_62_id_ecPublicKey && kind != NID_ED25519 && kind != NID_ED448) {
            return X509_V_ERR_UNABLE_TO_DECODE_ISSUER_PUBLIC_KEY;
        }
        if (time >= expiry_of(certificate)) {
            return X509_V_ERR_CERT_HAS_EXPIRED;
        }
    }
    return X509_V_OK;
}

/* X509_V_OK, or why not. There is no X509_STORE, so nothing can load the system's certificates. */
static int verify_against(const hats_token *token, const hats_stamp_authority *authority) {
    X509_STORE_CTX *check = X509_STORE_CTX_new_ex(token->library, NULL);
    int outcome = X509_V_ERR_OUT_OF_MEM;
    if (check != NULL && X509_STORE_CTX_init(check, NULL, token->signer, token->known) == 1 &&
        X509_STORE_CTX_set_purpose(check, X509_PURPOSE_TIMESTAMP_SIGN) == 1) {
        X509_STORE_CTX_set0_trusted_stack(check, authority->certificates);
        X509_STORE_CTX_set_flags(check, X509_V_FLAG_PARTIAL_CHAIN);
        X509_STORE_CTX_set_time(check, 0, (time_t)(token->stamp->stated_time / 1000));
        X509_VERIFY_PARAM_set_auth_level(X509_STORE_CTX_get0_param(check), 2);
        if (X509_verify_cert(check) == 1) {
            outcome =
                check_as_openssl_3(X509_STORE_CTX_get0_chain(check), token->stamp->stated_time);
        } else {
            outcome = X509_STORE_CTX_get_error(check);
            outcome = outcome != X509_V_OK ? outcome : X509_V_ERR_UNSPECIFIED;
        }
    }
    X509_STORE_CTX_free(check);
    return outcome;
}

static bool means_no_path(int outcome) {
    return outcome == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
           outcome == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT ||
           outcome == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE ||
           outcome == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
           outcome == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT;
}

bool hats_token_check_chain(hats_token *token) {
    if (X509_check_ca(token->signer) != 0) {
        return hats_token_untrusted(token, "its signer is a certificate authority");
    }
    int obstacle = X509_V_OK;
    for (size_t i = 0; i < token->expected->authority_count; i++) {
        const int outcome = verify_against(token, token->expected->authorities[i]);
        if (outcome == X509_V_OK) {
            token->stamp->authority = i;
            token->stamp->signer_expiry = expiry_of(token->signer);
            return true;
        }
        obstacle = means_no_path(outcome) ? obstacle : outcome;
    }
    if (obstacle == X509_V_OK) {
        return hats_token_untrusted(token, "no listed authority issued it");
    }
    return hats_token_untrusted(token, "its signer's certificates are refused for %s: %s",
                                hats_time_format(token->stamp->stated_time).text,
                                X509_verify_cert_error_string(obstacle));
}
