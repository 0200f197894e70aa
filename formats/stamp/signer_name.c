/* The signing-certificate attribute (RFC 5035), without which another certificate for the same key
 * could be passed off as the signer's. OSSL_ESS_check_signing_certs hashes in OpenSSL's default
 * context, so the configuration of a program that embeds us would change its answer. */
#include "stamp/token.h"

/* The items of a SEQUENCE, or NULL if it is something else. */
static ASN1_SEQUENCE_ANY *items_of(const ASN1_TYPE *sequence) {
    return ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(ASN1_SEQUENCE_ANY), sequence);
}

/* The hash function that version 2 names, or NULL if it is not one that we allow. */
static const char *named_hash(const ASN1_TYPE *encoded) {
    X509_ALGOR *algorithm = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(X509_ALGOR), encoded);
    const char *name = algorithm != NULL && hats_token_digest_size(algorithm) > 0
                           ? OBJ_nid2sn(OBJ_obj2nid(algorithm->algorithm))
                           : NULL;
    X509_ALGOR_free(algorithm);
    return name;
}

static bool is_signers_hash(const hats_token *token, const char *function,
                            const ASN1_TYPE *stated) {
    if (function == NULL || stated == NULL || ASN1_TYPE_get(stated) != V_ASN1_OCTET_STRING) {
        return false;
    }
    uint8_t hash[EVP_MAX_MD_SIZE];
    unsigned int size = 0;
    EVP_MD *method = EVP_MD_fetch(token->library, function, NULL);
    const bool is_hashed = method != NULL && X509_digest(token->signer, method, hash, &size) == 1;
    EVP_MD_free(method);
    return is_hashed &&
           hats_bytes_equal(hats_asn1_bytes(stated->value.octet_string), (hats_bytes){hash, size});
}

/* The value is { { {function?, hash, ...}, ... }, ... }, and the first hash is the signer's. */
static bool names_signer(const hats_token *token, const ASN1_TYPE *value, const char *function) {
    ASN1_SEQUENCE_ANY *parts = items_of(value);
    ASN1_SEQUENCE_ANY *names = items_of(sk_ASN1_TYPE_value(parts, 0));
    ASN1_SEQUENCE_ANY *first = items_of(sk_ASN1_TYPE_value(names, 0));
    const ASN1_TYPE *hash = sk_ASN1_TYPE_value(first, 0);
    if (hash != NULL && ASN1_TYPE_get(hash) == V_ASN1_SEQUENCE) {
        function = named_hash(hash);
        hash = sk_ASN1_TYPE_value(first, 1);
    }
    const bool is_named = is_signers_hash(token, function, hash);
    sk_ASN1_TYPE_pop_free(first, ASN1_TYPE_free);
    sk_ASN1_TYPE_pop_free(names, ASN1_TYPE_free);
    sk_ASN1_TYPE_pop_free(parts, ASN1_TYPE_free);
    return is_named;
}

bool hats_token_check_signer_name(hats_token *token) {
    /* Version 1 is all that some authorities send. */
    static const struct {
        int attribute;
        const char *function;
    } versions[] = {{NID_id_smime_aa_signingCertificate, "SHA1"},
                    {NID_id_smime_aa_signingCertificateV2, "SHA256"}};
    size_t found = 0;
    size_t right = 0;
    for (size_t i = 0; i < HATS_COUNT(versions); i++) {
        const int place = CMS_signed_get_attr_by_NID(token->signer_info, versions[i].attribute, -1);
        if (place >= 0) {
            X509_ATTRIBUTE *attribute = CMS_signed_get_attr(token->signer_info, place);
            found++;
            right +=
                names_signer(token, X509_ATTRIBUTE_get0_type(attribute, 0), versions[i].function);
        }
    }
    return (found > 0 && right == found) ||
           hats_token_invalid(token, "its signature does not name its signer's certificate");
}
