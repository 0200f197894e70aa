/* The 11 checks of a replay bundle in their order, what they share, and checks 1, 6 and 8. */
#include "checks.h"

#include "base/number.h"

#include <inttypes.h>

bool hats_h33_loose_hex(const hats_value *text, uint8_t *out, size_t size) {
    hats_bytes digits = hats_value_bytes(text);
    hats_bytes prefix;
    while (hats_bytes_start_with(digits, "0x") && hats_take(&digits, 2, &prefix)) {
    }
    return hats_hex_decode(digits, out, size);
}

void hats_h33_link(bool is_first, const uint8_t receipt[H33_LINKED_RECEIPT_SIZE],
                   uint8_t link[HATS_HASH_SIZE]) {
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    if (!is_first) {
        hats_keccak_absorb(&sponge, link, HATS_HASH_SIZE);
    }
    hats_keccak_absorb(&sponge, receipt, H33_LINKED_RECEIPT_SIZE);
    hats_sha3_256_final(&sponge, link);
}

static hats_rc fail_value(h33_check *check, const hats_value *actual, hats_finding finding) {
    const hats_phrase_text shown = actual->type == HATS_INTEGER
                                       ? hats_phrase("%" PRId64, actual->as.integer)
                                       : hats_phrase("%s", hats_h33_show(actual).text);
    finding.actual = shown.text;
    finding.line = actual->line != 0 ? actual->line : finding.line;
    return hats_h33_fail(check, finding);
}

hats_rc hats_h33_fail_entry(h33_check *check, const h33_entry *entry, const char *field,
                            const hats_value *actual, const char *expected, const char *message) {
    return fail_value(
        check, actual,
        (hats_finding){
            .record = &entry->record, .field = field, .expected = expected, .message = message});
}

hats_rc hats_h33_fail_item(h33_check *check, h33_item item, const char *member,
                           const char *expected, const char *message) {
    return fail_value(
        check, hats_get(item.members, member),
        (hats_finding){.field = hats_phrase("%s[%zu].%s", item.list, item.position, member).text,
                       .expected = expected,
                       .message = message,
                       .line = item.members->line});
}

/* Takes a number of 32 bits, which may have a plus sign and leading zeros. */
static bool take_number(hats_bytes *text, uint64_t *number) {
    (void)hats_take_one_of(text, "+");
    return hats_take_number(text, UINT32_MAX, number);
}

static bool is_at_most_0_4_0(hats_bytes version) {
    uint64_t major = 0;
    uint64_t minor = 0;
    uint64_t patch = 0;
    return take_number(&version, &major) && hats_take_one_of(&version, ".") != 0 &&
           take_number(&version, &minor) && hats_take_one_of(&version, ".") != 0 &&
           take_number(&version, &patch) && version.size == 0 && major == 0 &&
           (minor < 4 || (minor == 4 && patch == 0));
}

static hats_rc fail_metadata(const h33_bundle *bundle, h33_check *check, const char *member,
                             const char *expected, const char *message) {
    return fail_value(check, hats_get(hats_get(bundle->document, "export_metadata"), member),
                      (hats_finding){.field = hats_phrase("export_metadata.%s", member).text,
                                     .expected = expected,
                                     .message = message});
}

static hats_rc check_schema(const h33_bundle *bundle, h33_check *check) {
    static const char *const copies[][2] = {
        {"bundle_version", "version"}, {"case_id", "case_id"}, {"exporter_tenant_id", "tenant_id"}};
    const hats_value *version = hats_get(bundle->document, "version");
    const hats_value *metadata = hats_get(bundle->document, "export_metadata");
    if (!hats_is_text(version, "0") && !hats_bytes_start_with(hats_value_bytes(version), "0.")) {
        return fail_value(check, version,
                          (hats_finding){.field = "version",
                                         .expected = "0.x",
                                         .message = "The bundle has an unknown major version."});
    }
    const char *schema = hats_is_text(version, "0.2") ? "h33-replay-bundle-v0.2-schema"
                                                      : "h33-replay-bundle-v0.1-schema";
    uint8_t digest[HATS_HASH_SIZE];
    hats_sha3_256(schema, strlen(schema), digest);
    if (!hats_is_text(hats_get(metadata, "schema_hash"), hats_hex32(digest).text)) {
        return fail_metadata(bundle, check, "schema_hash", hats_hex32(digest).text,
                             "The schema hash is not that of the bundle's version.");
    }
    for (size_t i = 0; i < HATS_COUNT(copies); i++) {
        const hats_value *original = hats_get(bundle->document, copies[i][1]);
        if (!hats_h33_same(hats_get(metadata, copies[i][0]), original)) {
            return fail_metadata(
                bundle, check, copies[i][0], hats_h33_show(original).text,
                hats_phrase("The export metadata disagrees with the bundle's %s.", copies[i][1])
                    .text);
        }
    }
    if (!is_at_most_0_4_0(hats_h33_bytes(metadata, "verifier_min_version"))) {
        return fail_metadata(bundle, check, "verifier_min_version", "three numbers, at most 0.4.0",
                             "The bundle asks for a verifier that these checks do not follow.");
    }
    return HATS_OK;
}

static hats_rc check_continuity(const h33_bundle *bundle, h33_check *check) {
    const hats_value *of_case = hats_get(hats_get(bundle->document, "case"), "continuity_hash_hex");
    const hats_value *of_timeline =
        hats_get(hats_get(bundle->document, "timeline"), "continuity_hash_hex");
    if (hats_h33_same(of_case, of_timeline)) {
        return HATS_OK;
    }
    return fail_value(
        check, of_timeline,
        (hats_finding){.field = "timeline.continuity_hash_hex",
                       .expected = hats_h33_show(of_case).text,
                       .message = "The timeline's continuity hash is not the case's."});
}

static bool is_known_verifier(hats_bytes ref) {
    return hats_bytes_start_with(ref, "h33-pq-verify@") ||
           hats_bytes_start_with(ref, "h33-zk-verify@") ||
           hats_bytes_start_with(ref, "h33-replay-verify@") ||
           hats_bytes_start_with(ref, "h33-substrate-verify@");
}

static hats_rc check_artifacts(const h33_bundle *bundle, h33_check *check) {
    const hats_value *refs = hats_get(bundle->document, "verifier_artifact_refs");
    check->examined = refs->size;
    for (size_t i = 0; i < refs->size; i++) {
        if (!is_known_verifier(hats_value_bytes(&refs->as.items[i]))) {
            return fail_value(
                check, &refs->as.items[i],
                (hats_finding){
                    .field = hats_phrase("verifier_artifact_refs[%zu]", i).text,
                    .message = "The bundle relies on a verifier that is not one of H33's four."});
        }
    }
    return HATS_OK;
}

hats_rc hats_h33_check_bundle(const h33_bundle *bundle, h33_check checks[H33_MAX_CHECKS]) {
    static h33_bundle_check *const steps[H33_BUNDLE_CHECKS] = {
        [H33_SCHEMA_PARSE] = check_schema,
        [H33_TIMELINE_ORDERING] = hats_h33_check_ordering,
        [H33_MERKLE_ROOTS] = hats_h33_check_blobs,
        [H33_RECEIPT_COMMITMENTS] = hats_h33_check_commitments,
        [H33_FRAME_REFS_RESOLVE] = hats_h33_check_frame_refs,
        [H33_CONTINUITY_CONSISTENCY] = check_continuity,
        [H33_NO_ORPHANS] = hats_h33_check_orphans,
        [H33_HASH_ALGORITHMS_KNOWN] = check_artifacts,
        [H33_SAME_SCOPE_ISOLATION] = hats_h33_check_scope,
        [H33_SUBSTRATE_BINDINGS] = hats_h33_check_bindings,
        [H33_AUTHORITY] = hats_h33_check_authority,
    };
    for (size_t i = 0; i < HATS_COUNT(steps); i++) {
        HATS_TRY(steps[i](bundle, hats_h33_begin(&checks[i])));
        hats_arena_reset(bundle->scratch);
    }
    HATS_TRY(hats_h33_warn_of_times(checks->stage, bundle));
    return hats_add_not_checked(
        checks->stage, "That the receipts are genuine, or the times, kinds and names true: "
                       "the bundle's hashes cover only receipts, bindings and blobs.");
}
