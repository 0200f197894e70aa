/* The checks of a single receipt. */
#include "checks.h"

enum {
    SUBSTRATE_SIZE = 58,
    RECEIPT_SIZE = 42,
    NONCE_SIZE = 16,
    DATA_HASH_OFFSET = 2,
    TIME_OFFSET = 34,
    NONCE_OFFSET = 42,
};

static bool is_known_type(uint8_t type) {
    return (type >= 0x01 && type <= 0x18) || (type >= 0x1E && type <= 0x22) ||
           (type >= 0x60 && type <= 0x63) || type == 0xFF;
}

static hats_rc check_size(h33_check *check, const hats_value *receipt, const char *member,
                          size_t size) {
    const hats_value *value = hats_get(receipt, member);
    if (value->size == size) {
        return HATS_OK;
    }
    return hats_h33_fail(
        check, (hats_finding){
                   .field = member,
                   .expected = hats_phrase("%zu bytes", size).text,
                   .actual = hats_phrase("%zu bytes", value->size).text,
                   .message = hats_phrase("The receipt's %s has the wrong length.", member).text,
                   .line = value->line});
}

static hats_rc check_substrate(h33_check *check, const hats_value *receipt) {
    const hats_value *substrate = hats_get(receipt, "substrate_hex");
    if (substrate->size != SUBSTRATE_SIZE) {
        return check_size(check, receipt, "substrate_hex", SUBSTRATE_SIZE);
    }
    const bool is_version_1 = substrate->as.bytes[0] == 1;
    if (is_version_1 && is_known_type(substrate->as.bytes[1])) {
        return HATS_OK;
    }
    return hats_h33_fail(
        check, (hats_finding){
                   .field = "substrate_hex",
                   .actual = hats_phrase("0x%02x", substrate->as.bytes[is_version_1 ? 1 : 0]).text,
                   .message = is_version_1 ? "The substrate has an unknown computation type."
                                           : "The substrate has an unknown version.",
                   .line = substrate->line});
}

static hats_rc check_on_chain_hash(h33_check *check, const hats_value *receipt, bool decodes) {
    const hats_value *stated = hats_get(receipt, "on_chain_hash");
    hats_finding finding = {.field = "on_chain_hash", .line = stated->line};
    if (!decodes) {
        finding.message = "An invalid substrate matches no on-chain hash.";
        return hats_h33_fail(check, finding);
    }
    uint8_t digest[HATS_HASH_SIZE];
    hats_sha3_256(hats_h33_bytes(receipt, "substrate_hex").data, SUBSTRATE_SIZE, digest);
    if (hats_bytes_equal(hats_value_bytes(stated), (hats_bytes){digest, sizeof digest})) {
        return HATS_OK;
    }
    const hats_hex32_text expected = hats_hex32(digest);
    hats_hex32_text actual;
    hats_hex_encode(stated->as.bytes, stated->size < sizeof digest ? stated->size : sizeof digest,
                    actual.text);
    finding.expected = expected.text;
    finding.actual = actual.text;
    finding.message = "The on-chain hash is not the hash of the substrate.";
    return hats_h33_fail(check, finding);
}

/* `substrate` is NULL if it does not decode. A --data that cannot be read is an error even then. */
static hats_rc check_data(h33_check *check, const hats_value *substrate) {
    const hats_value *path = hats_option(check->stage, "data");
    if (!hats_is_present(path)) {
        return hats_add_not_checked(check->stage,
                                    "Which data the receipt attests: give it with --data FILE.");
    }
    uint8_t digest[HATS_HASH_SIZE];
    HATS_TRY(hats_h33_hash_file(check->stage, path, NULL, digest));
    if (substrate == NULL) {
        return HATS_OK;
    }
    const uint8_t *attested = substrate->as.bytes + DATA_HASH_OFFSET;
    (void)hats_h33_begin(check);
    if (memcmp(digest, attested, sizeof digest) == 0) {
        return HATS_OK;
    }
    return hats_h33_fail(
        check,
        (hats_finding){
            .field = "substrate_hex",
            .expected = hats_hex32(attested).text,
            .actual = hats_hex32(digest).text,
            .message =
                "The receipt attests other data than the file given; even a final newline counts.",
            .line = substrate->line});
}

static hats_rc describe_substrate(hats_stage *stage, const uint8_t bytes[SUBSTRATE_SIZE]) {
    const uint64_t time = hats_load_be(bytes + TIME_OFFSET, 8);
    const hats_hex32_text data_hash = hats_hex32(bytes + DATA_HASH_OFFSET);
    char nonce[2 * NONCE_SIZE + 1];
    hats_hex_encode(bytes + NONCE_OFFSET, NONCE_SIZE, nonce);
    const hats_member members[] = {
        {"computation_type", hats_make_integer(bytes[1])},
        {"data_hash", hats_make_text(data_hash.text)},
        {"timestamp_ms", time <= INT64_MAX ? hats_make_count(time) : hats_make_absent()},
        {"nonce", hats_make_text(nonce)},
    };
    return hats_add_fact(stage, "substrate", hats_make_map(members, HATS_COUNT(members)));
}

hats_rc hats_h33_check_receipt(const hats_value *receipt, h33_check checks[H33_MAX_CHECKS]) {
    const hats_value *substrate = hats_get(receipt, "substrate_hex");
    HATS_TRY(check_substrate(hats_h33_begin(&checks[H33_SUBSTRATE_DECODES]), receipt));
    const bool decodes = !checks[H33_SUBSTRATE_DECODES].has_failed;
    hats_h33_begin(&checks[H33_VERSION_BYTE])->has_failed = !decodes;
    hats_h33_begin(&checks[H33_COMPUTATION_TYPE])->has_failed = !decodes;
    HATS_TRY(check_on_chain_hash(hats_h33_begin(&checks[H33_SIGNING_MESSAGE]), receipt, decodes));
    HATS_TRY(check_size(hats_h33_begin(&checks[H33_RECEIPT_LENGTH]), receipt, "receipt_hex",
                        RECEIPT_SIZE));
    HATS_TRY(check_size(hats_h33_begin(&checks[H33_HASH_LENGTH]), receipt, "on_chain_hash",
                        HATS_HASH_SIZE));
    HATS_TRY(check_data(&checks[H33_DATA_MATCHES], decodes ? substrate : NULL));
    HATS_TRY(decodes ? describe_substrate(checks->stage, substrate->as.bytes) : HATS_OK);
    return hats_add_not_checked(checks->stage,
                                "That H33 issued the receipt or that its hash is on any chain: "
                                "the file holds no signature.");
}
