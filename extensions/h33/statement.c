#include "statement.h"

#include "base/base64.h"
#include "base/hex.h"
#include "crypto/verify.h"

#define ENVELOPE "h33-signed-verify-report/0.1"
#define FINGERPRINT "verifier_public_key_fingerprint_hex"

typedef struct {
    const hats_value *report;
    const hats_value *transcript;
    bool is_input;
    hats_arena *arena;
    hats_bytes key;
    hats_bytes signature;
    hats_bytes signed_bytes;
    hats_value payload;
} statement;

/* `shown` is the member of the report that the finding points at. */
static hats_rc fail(const statement *s, h33_check *check, const hats_value *shown,
                    hats_finding finding) {
    finding.line = s->is_input ? shown->line : 0;
    return hats_h33_fail(check, finding);
}

static hats_rc fail_in_payload(const statement *s, h33_check *check, hats_finding finding) {
    return fail(s, check, hats_get(s->transcript, "signed_payload_b64"), finding);
}

/* Does nothing once the check has failed, so that calls can follow one another. */
static hats_rc expect_text(const statement *s, h33_check *check, const hats_value *map,
                           const char *name, const char *expected, const char *message) {
    const hats_value *value = hats_get(map, name);
    if (check->has_failed || hats_is_text(value, expected)) {
        return HATS_OK;
    }
    const hats_excerpt_text actual = hats_h33_show(value);
    const hats_finding finding = {
        .field = name, .expected = expected, .actual = actual.text, .message = message};
    return map == &s->payload ? fail_in_payload(s, check, finding) : fail(s, check, value, finding);
}

static hats_rc check_envelope(statement *s, h33_check *check) {
    HATS_TRY(expect_text(s, check, s->report, "envelope_version", ENVELOPE,
                         "The report's envelope has an unknown version."));
    return expect_text(s, check, s->transcript, "signature_algorithm", "ML-DSA-65",
                       "The report is signed with an unknown algorithm.");
}

/* A `wanted_size` of 0 allows any. */
static hats_rc decode(statement *s, h33_check *check, const char *name, size_t wanted_size,
                      hats_bytes *out) {
    if (check->has_failed) {
        return HATS_OK;
    }
    const hats_value *text = hats_get(s->transcript, name);
    uint8_t *bytes = hats_arena_alloc(s->arena, text->size / 4 * 3 + 1);
    if (bytes == NULL) {
        return hats_stage_out_of_memory(check->stage);
    }
    *out = (hats_bytes){bytes, hats_base64_size(hats_value_bytes(text))};
    if (!hats_base64_decode(hats_value_bytes(text), bytes, out->size)) {
        return fail(
            s, check, text,
            (hats_finding){
                .field = name,
                .message =
                    hats_phrase("The report's %s is not padded base64 without white space.", name)
                        .text});
    }
    if (wanted_size != 0 && out->size != wanted_size) {
        return fail(
            s, check, text,
            (hats_finding){
                .field = name,
                .expected = hats_phrase("%zu bytes", wanted_size).text,
                .actual = hats_phrase("%zu bytes", out->size).text,
                .message =
                    hats_phrase("The report's %s has the wrong size for ML-DSA-65.", name).text});
    }
    return HATS_OK;
}

static hats_rc check_encoding(statement *s, h33_check *check) {
    HATS_TRY(decode(s, check, "verifier_public_key_b64", HATS_ML_DSA_KEY_SIZE, &s->key));
    HATS_TRY(decode(s, check, "signature_b64", HATS_ML_DSA_SIGNATURE_SIZE, &s->signature));
    return decode(s, check, "signed_payload_b64", 0, &s->signed_bytes);
}

static hats_hex32_text digest_of(hats_bytes bytes) {
    uint8_t digest[HATS_HASH_SIZE];
    hats_sha3_256(bytes.data, bytes.size, digest);
    return hats_hex32(digest);
}

static hats_rc check_digests(statement *s, h33_check *check) {
    HATS_TRY(expect_text(s, check, s->transcript, FINGERPRINT, digest_of(s->key).text,
                         "The report's fingerprint is not that of the key that it carries."));
    return expect_text(s, check, s->transcript, "signed_payload_sha3_256_hex",
                       digest_of(s->signed_bytes).text,
                       "The report's payload does not have its stated digest.");
}

static hats_rc check_payload(statement *s, h33_check *check) {
    hats_error error;
    if (!hats_h33_parse(s->signed_bytes, hats_h33_payload_shape, s->arena, &s->payload, &error)) {
        if (error.is_fault) {
            return hats_stage_fail(check->stage, NULL, &error);
        }
        return fail_in_payload(
            s, check,
            (hats_finding){
                .field = "signed_payload_b64",
                .message =
                    hats_phrase("The report's payload cannot be read: %s.", error.message).text});
    }
    HATS_TRY(expect_text(s, check, &s->payload, "domain", ENVELOPE,
                         "The report's payload was signed for another purpose."));
    return expect_text(s, check, &s->payload, FINGERPRINT, digest_of(s->key).text,
                       "The report's payload names another key than the one that it carries.");
}

static hats_rc check_signature(statement *s, h33_check *check) {
    hats_error error;
    hats_signature_check signature = {.family = HATS_ML_DSA_65,
                                      .key = s->key,
                                      .message = s->signed_bytes,
                                      .signature = s->signature};
    hats_verifier *verifier =
        hats_verifier_new(hats_stage_cpu(check->stage), HATS_ENGINE_BUILTIN, &error);
    const bool has_run = verifier != NULL && hats_verify_batch(verifier, &signature, 1, &error);
    hats_verifier_free(verifier);
    if (!has_run) {
        return hats_stage_fail(check->stage, NULL, &error);
    }
    if (signature.holds) {
        return HATS_OK;
    }
    return fail(s, check, hats_get(s->transcript, "signature_b64"),
                (hats_finding){
                    .field = "signature_b64",
                    .message = "The report's ML-DSA-65 signature does not hold for its payload."});
}

/* A payload that says "passed" above a failed check records a failure too. */
static hats_rc check_verdict(const statement *s, h33_check *check) {
    const hats_value *checks = hats_get(&s->payload, "checks");
    for (size_t i = 0; i < checks->size; i++) {
        if (!hats_is_true(hats_get(&checks->as.items[i], "passed"))) {
            return fail_in_payload(
                s, check,
                (hats_finding){
                    .field = hats_phrase("checks[%zu].passed", i).text,
                    .expected = "true",
                    .actual = "false",
                    .message =
                        hats_phrase("The signed report says that the bundle failed the check %s.",
                                    hats_h33_show(hats_get(&checks->as.items[i], "check")).text)
                            .text});
        }
    }
    if (hats_is_true(hats_get(&s->payload, "passed"))) {
        return HATS_OK;
    }
    return fail_in_payload(
        s, check,
        (hats_finding){.field = "passed",
                       .expected = "true",
                       .actual = "false",
                       .message = "The signed report says that the bundle failed."});
}

static bool print_uuids(const hats_value *map, hats_arena *arena, hats_value *out) {
    hats_member *members = hats_arena_array(arena, map->size, sizeof *members);
    for (size_t i = 0; members != NULL && i < map->size; i++) {
        members[i] = map->as.members[i];
        if (members[i].value.type == HATS_BYTES) {
            const char *text = hats_arena_text(arena, hats_h33_show(&members[i].value).text);
            if (text == NULL) {
                return false;
            }
            members[i].value = hats_make_text(text);
        }
    }
    *out = hats_make_map(members, map->size);
    return members != NULL;
}

hats_rc hats_h33_check_report(const hats_value *report, bool is_input, const uint8_t *bundle_digest,
                              hats_arena *arena, h33_check checks[H33_MAX_CHECKS],
                              hats_value *payload) {
    static hats_rc (*const steps[])(statement *, h33_check *) = {
        [H33_ENVELOPE_KNOWN] = check_envelope,   [H33_ENCODING_VALID] = check_encoding,
        [H33_DIGESTS_MATCH] = check_digests,     [H33_PAYLOAD_VALID] = check_payload,
        [H33_SIGNATURE_VALID] = check_signature,
    };
    statement s = {.report = report,
                   .transcript = hats_get(report, "signed_transcript"),
                   .is_input = is_input,
                   .arena = arena};
    *payload = hats_make_absent();
    for (size_t i = 0; i < HATS_COUNT(steps); i++) {
        HATS_TRY(steps[i](&s, hats_h33_begin(&checks[i])));
        if (checks[i].has_failed) {
            return HATS_OK;
        }
    }
    if (bundle_digest != NULL) {
        HATS_TRY(expect_text(&s, hats_h33_begin(&checks[H33_BUNDLE_MATCHES]), &s.payload,
                             "bundle_sha3_256_hex", hats_hex32(bundle_digest).text,
                             "The signed report is about other bytes than this bundle's; even a "
                             "change of line endings or indentation counts."));
    }
    HATS_TRY(check_verdict(&s, hats_h33_begin(&checks[H33_RECORDS_A_PASS])));
    return print_uuids(&s.payload, arena, payload) ? HATS_OK
                                                   : hats_stage_out_of_memory(checks->stage);
}
