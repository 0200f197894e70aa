/* Takes a reply apart. d2i_TS_RESP would read the token as PKCS #7, which cannot name a signer by
 * key identifier. */
#include "stamp/token.h"

#include <inttypes.h>

/* The whole encoding of an item that is a SEQUENCE, and otherwise nothing. */
static hats_bytes sequence_at(const ASN1_SEQUENCE_ANY *parts, int place) {
    const ASN1_TYPE *part = sk_ASN1_TYPE_value(parts, place);
    return part != NULL && ASN1_TYPE_get(part) == V_ASN1_SEQUENCE
               ? hats_asn1_bytes(part->value.sequence)
               : (hats_bytes){NULL, 0};
}

static bool check_granted(hats_token *token, hats_bytes encoded) {
    const uint8_t *next = encoded.data;
    TS_STATUS_INFO *info =
        next != NULL ? d2i_TS_STATUS_INFO(NULL, &next, (long)encoded.size) : NULL;
    int64_t status = 0;
    const bool is_read =
        info != NULL && ASN1_INTEGER_get_int64(&status, TS_STATUS_INFO_get0_status(info)) == 1;
    TS_STATUS_INFO_free(info);
    if (!is_read) {
        return hats_token_invalid(token, "it is not an RFC 3161 reply");
    }
    return status == TS_STATUS_GRANTED || status == TS_STATUS_GRANTED_WITH_MODS ||
           hats_token_invalid(token, "the authority refused the request, with status %" PRId64,
                              status);
}

static bool read_cms(hats_token *token, hats_bytes encoded) {
    const uint8_t *next = encoded.data;
    token->cms = CMS_ContentInfo_new_ex(token->library, NULL);
    if (next == NULL || token->cms == NULL ||
        d2i_CMS_ContentInfo(&token->cms, &next, (long)encoded.size) == NULL ||
        OBJ_obj2nid(CMS_get0_type(token->cms)) != NID_pkcs7_signed) {
        return hats_token_invalid(token, "it holds no readable token");
    }
    const STACK_OF(CMS_SignerInfo) *signers = CMS_get0_SignerInfos(token->cms);
    if (sk_CMS_SignerInfo_num(signers) != 1) {
        return hats_token_invalid(token, "its token does not have exactly one signer");
    }
    token->signer_info = sk_CMS_SignerInfo_value(signers, 0);
    return true;
}

static bool read_statement(hats_token *token) {
    const int exactly_one = -3;
    const ASN1_OBJECT *signed_type = CMS_signed_get0_data_by_OBJ(
        token->signer_info, OBJ_nid2obj(NID_pkcs9_contentType), exactly_one, V_ASN1_OBJECT);
    ASN1_OCTET_STRING *const *content = CMS_get0_content(token->cms);
    if (OBJ_obj2nid(CMS_get0_eContentType(token->cms)) != NID_id_smime_ct_TSTInfo ||
        OBJ_obj2nid(signed_type) != NID_id_smime_ct_TSTInfo || content == NULL ||
        *content == NULL) {
        return hats_token_invalid(token, "what it signs is not a time stamp");
    }
    const hats_bytes encoded = hats_asn1_bytes(*content);
    const uint8_t *next = encoded.data;
    token->statement = encoded.size > 0 ? d2i_TS_TST_INFO(NULL, &next, (long)encoded.size) : NULL;
    return (token->statement != NULL && next == encoded.data + encoded.size &&
            TS_TST_INFO_get_version(token->statement) == 1) ||
           hats_token_invalid(token, "the time stamp within it is malformed");
}

static bool read_parts(hats_token *token, const ASN1_SEQUENCE_ANY *parts) {
    const int count = sk_ASN1_TYPE_num(parts);
    if (count == 2 && ASN1_TYPE_get(sk_ASN1_TYPE_value(parts, 0)) == V_ASN1_OBJECT) {
        return hats_token_invalid(token, "it is a bare token and not a whole reply; `openssl ts "
                                         "-reply -token_in` makes a reply of it");
    }
    if (count > 2) {
        return hats_token_invalid(token, "it is not an RFC 3161 reply");
    }
    return check_granted(token, sequence_at(parts, 0)) && read_cms(token, sequence_at(parts, 1)) &&
           read_statement(token);
}

bool hats_token_read(hats_token *token, hats_bytes reply) {
    if (reply.size == 0) {
        return hats_token_invalid(token, "it is empty");
    }
    if (reply.size > HATS_STAMP_MAX_REPLY) {
        return hats_token_invalid(token, "it is larger than %d bytes", HATS_STAMP_MAX_REPLY);
    }
    const uint8_t *next = reply.data;
    ASN1_SEQUENCE_ANY *parts = d2i_ASN1_SEQUENCE_ANY(NULL, &next, (long)reply.size);
    bool ok = false;
    if (parts == NULL) {
        ok = hats_token_invalid(token, "it is not an RFC 3161 reply, or is cut short");
    } else if (next != reply.data + reply.size) {
        ok = hats_token_invalid(token, "other bytes follow the reply");
    } else {
        ok = read_parts(token, parts);
    }
    sk_ASN1_TYPE_pop_free(parts, ASN1_TYPE_free);
    return ok;
}
