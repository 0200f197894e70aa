/* What the authority signed: the imprint, the nonce and the time. */
#include "stamp/token.h"

#include "base/number.h"
#include "canon/time.h"

#include <stdio.h>

enum {
    SECOND_MS = 1000
};

size_t hats_token_digest_size(const X509_ALGOR *algorithm) {
    const ASN1_OBJECT *name = NULL;
    X509_ALGOR_get0(&name, NULL, NULL, algorithm);
    switch (OBJ_obj2nid(name)) {
    case NID_sha256:
        return 32;
    case NID_sha384:
        return 48;
    case NID_sha512:
        return 64;
    default:
        return 0;
    }
}

static bool check_imprint(hats_token *token) {
    TS_MSG_IMPRINT *imprint = TS_TST_INFO_get_msg_imprint(token->statement);
    const hats_bytes digest = token->expected->digest;
    return (hats_token_digest_size(TS_MSG_IMPRINT_get_algo(imprint)) == digest.size &&
            digest.size > 0 &&
            hats_bytes_equal(hats_asn1_bytes(TS_MSG_IMPRINT_get_msg(imprint)), digest)) ||
           hats_token_invalid(token, "it dates other content");
}

static bool check_nonce(hats_token *token) {
    const hats_stamp_nonce *sent = token->expected->nonce;
    const ASN1_INTEGER *echoed = TS_TST_INFO_get_nonce(token->statement);
    uint64_t value = 0;
    return sent == NULL ||
           (echoed != NULL && ASN1_INTEGER_get_uint64(&value, echoed) == 1 &&
            value == hats_load_be(sent->bytes, sizeof sent->bytes)) ||
           hats_token_invalid(token, "it answers another request, as its nonce shows");
}

static bool check_extensions(hats_token *token) {
    return TS_TST_INFO_get_ext_by_critical(token->statement, 1, -1) < 0 ||
           hats_token_invalid(token, "it has a critical extension, which could change its meaning");
}

/* RFC 3161 allows only YYYYMMDDhhmmss[.s...]Z. */
static bool read_time(hats_token *token) {
    hats_bytes rest = hats_asn1_bytes(TS_TST_INFO_get_time(token->statement));
    const hats_bytes whole = hats_take_digits(&rest);
    hats_bytes fraction = {NULL, 0};
    if (hats_take_one_of(&rest, ".") != 0) {
        fraction = hats_take_digits(&rest);
    }
    char basic[sizeof "20260515T143000Z"] = "";
    if (whole.size == 14 && hats_bytes_is(rest, "Z")) {
        snprintf(basic, sizeof basic, "%.8sT%.6sZ", (const char *)whole.data,
                 (const char *)whole.data + 8);
    }
    int64_t second = 0;
    if (hats_time_parse(hats_bytes_of(basic), HATS_TIME_ANY_ISO, 0, &second) != NULL) {
        return hats_token_invalid(token, "its time is malformed");
    }
    hats_bytes again = fraction;
    token->stamp->stated_time = second + (int64_t)hats_take_fraction(&fraction, 3);
    token->stamp->proven_time = second + (int64_t)hats_take_number_clamped(&again, 1) * SECOND_MS;
    return true;
}

/* A part that is left out counts as 0. */
static bool add_part(const ASN1_INTEGER *part, int64_t unit, int64_t *microseconds) {
    int64_t amount = 0;
    if (part != NULL &&
        (ASN1_INTEGER_get_int64(&amount, part) != 1 || amount < 0 || amount > INT32_MAX)) {
        return false;
    }
    *microseconds += amount * unit;
    return true;
}

static bool add_accuracy(hats_token *token) {
    const TS_ACCURACY *accuracy = TS_TST_INFO_get_accuracy(token->statement);
    const ASN1_INTEGER *seconds = accuracy != NULL ? TS_ACCURACY_get_seconds(accuracy) : NULL;
    const ASN1_INTEGER *millis = accuracy != NULL ? TS_ACCURACY_get_millis(accuracy) : NULL;
    const ASN1_INTEGER *micros = accuracy != NULL ? TS_ACCURACY_get_micros(accuracy) : NULL;
    const int64_t second = 1000000;
    int64_t total = seconds == NULL && millis == NULL && micros == NULL ? second : 0;
    if (!add_part(seconds, second, &total) || !add_part(millis, 1000, &total) ||
        !add_part(micros, 1, &total)) {
        return hats_token_invalid(token, "its accuracy is negative or too large");
    }
    token->stamp->proven_time += (total + second - 1) / second * SECOND_MS;
    return true;
}

bool hats_token_check_statement(hats_token *token) {
    return check_imprint(token) && check_nonce(token) && check_extensions(token) &&
           read_time(token) && add_accuracy(token);
}
