/* The checks on a reply, in order. OpenSSL's TS_RESP_verify functions refuse RSA-PSS and signers
 * named by key identifier, and accept RSA-1024 and a certificate authority as signer. */
#include "stamp/token.h"

#include "crypto/openssl.h"

#include <openssl/err.h>
#include <stdio.h>

void hats_token_judge(hats_token *token, hats_stamp_verdict verdict, const char *format, ...) {
    va_list list;
    va_start(list, format);
    token->stamp->verdict = verdict;
    vsnprintf(token->stamp->why, sizeof token->stamp->why, format, list);
    va_end(list);
}

/* Some tokens carry no certificates, and the signer's is then among an authority's. */
static bool find_signer(hats_token *token) {
    STACK_OF(X509) *carried = CMS_get1_certs(token->cms);
    token->known = carried != NULL ? carried : sk_X509_new_null();
    bool ok = token->known != NULL;
    for (size_t i = 0; ok && i < token->expected->authority_count; i++) {
        ok = X509_add_certs(token->known, token->expected->authorities[i]->certificates,
                            X509_ADD_FLAG_UP_REF) == 1;
    }
    if (ok && CMS_set1_signers_certs(token->cms, token->known, CMS_NOINTERN) > 0) {
        CMS_SignerInfo_get0_algs(token->signer_info, NULL, &token->signer, NULL, NULL);
    }
    return token->signer != NULL ||
           hats_token_untrusted(token, "neither it nor a listed authority has its signer's "
                                       "certificate");
}

/* Only what every supported OpenSSL can check, so that machines agree. */
static bool check_algorithms(hats_token *token) {
    const int kind = hats_token_key_kind(token->signer);
    X509_ALGOR *digest = NULL;
    CMS_SignerInfo_get0_algs(token->signer_info, NULL, NULL, &digest, NULL);
    if (kind != NID_rsaEncryption && kind != NID_rsassaPss && kind != NID_X9_62_id_ecPublicKey) {
        return hats_token_untrusted(token, "it is signed with neither RSA nor ECDSA");
    }
    return hats_token_digest_size(digest) > 0 ||
           hats_token_untrusted(token,
                                "its signer hashes with none of SHA-256, SHA-384 and SHA-512");
}

/* OpenSSL 3.0 would check the signer's chain without the caller's intermediates. */
static bool check_signature(hats_token *token) {
    return CMS_verify(token->cms, NULL, NULL, NULL, NULL, CMS_NO_SIGNER_CERT_VERIFY | CMS_BINARY) ==
               1 ||
           hats_token_invalid(token, "its signature does not hold");
}

/* Empties the thread's error queue. */
static bool memory_ran_out(void) {
    bool ran_out = false;
    for (unsigned long code = ERR_get_error(); code != 0; code = ERR_get_error()) {
        ran_out = ran_out || ERR_GET_REASON(code) == ERR_R_MALLOC_FAILURE;
    }
    return ran_out;
}

bool hats_stamp_check(hats_bytes reply, const hats_stamp_expectation *expected, hats_stamp *stamp,
                      hats_error *error) {
    *stamp = (hats_stamp){.verdict = HATS_STAMP_INVALID};
    hats_token token = {
        .library = hats_openssl_context(error), .expected = expected, .stamp = stamp};
    if (token.library == NULL) {
        return false;
    }
    ERR_clear_error();
    if (hats_token_read(&token, reply) && hats_token_check_statement(&token) &&
        find_signer(&token) && check_algorithms(&token) && check_signature(&token) &&
        hats_token_check_chain(&token) && hats_token_check_signer_name(&token)) {
        stamp->verdict = HATS_STAMP_VALID;
    }
    sk_X509_pop_free(token.known, X509_free);
    TS_TST_INFO_free(token.statement);
    CMS_ContentInfo_free(token.cms);
    return !memory_ran_out() || hats_out_of_memory(error);
}
