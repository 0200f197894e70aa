#include "catalogue.h"

static const h33_check_row bundle_checks[H33_BUNDLE_CHECKS] = {
    {"schema_parse", "H33_SCHEMA_PARSE"},
    {"timeline_ordering", "H33_TIMELINE_ORDERING"},
    {"merkle_roots", "H33_MERKLE_ROOTS"},
    {"receipt_commitments", "H33_RECEIPT_COMMITMENTS"},
    {"frame_refs_resolve", "H33_FRAME_REFS_RESOLVE"},
    {"continuity_consistency", "H33_CONTINUITY_CONSISTENCY"},
    {"no_orphans", "H33_NO_ORPHANS"},
    {"hash_algorithms_known", "H33_HASH_ALGORITHMS_KNOWN"},
    {"same_scope_isolation", "H33_SAME_SCOPE_ISOLATION"},
    {"substrate_bindings", "H33_SUBSTRATE_BINDINGS"},
    {"authority_temporal_validity", "H33_AUTHORITY_TEMPORAL_VALIDITY"},
};

static const h33_check_row report_checks[H33_REPORT_CHECKS] = {
    {"envelope_known", "H33_REPORT_ENVELOPE_UNKNOWN"},
    {"encoding_valid", "H33_REPORT_ENCODING_INVALID"},
    {"digests_match", "H33_REPORT_DIGEST_MISMATCH"},
    {"payload_valid", "H33_REPORT_PAYLOAD_INVALID"},
    {"signature_valid", "H33_REPORT_SIGNATURE_INVALID"},
    {"bundle_matches", "H33_REPORT_OTHER_BUNDLE"},
    {"records_a_pass", "H33_REPORT_RECORDS_FAILURE"},
};

static const h33_check_row receipt_checks[H33_RECEIPT_CHECKS] = {
    {"substrate_decodes", "H33_SUBSTRATE_INVALID"},
    {"version_byte_v1", "H33_SUBSTRATE_INVALID"},
    {"computation_type_recognized", "H33_SUBSTRATE_INVALID"},
    {"signing_message_matches_on_chain_hash", "H33_ON_CHAIN_HASH_MISMATCH"},
    {"receipt_length_42", "H33_RECEIPT_LENGTH"},
    {"on_chain_hash_length_32", "H33_ON_CHAIN_HASH_LENGTH"},
    {"fhe_commitment_matches", "H33_DATA_MISMATCH"},
};

const h33_kind_row hats_h33_kinds[H33_KIND_COUNT] = {
    {"h33-replay-bundle",
     "an H33 replay bundle",
     {"version", "export_metadata", "timeline"},
     bundle_checks,
     H33_BUNDLE_CHECKS},
    {"h33-signed-report",
     "an H33 signed report",
     {"envelope_version", "signed_transcript"},
     report_checks,
     H33_REPORT_CHECKS},
    {"h33-receipt",
     "an H33 single receipt",
     {"on_chain_hash", "receipt_hex", "substrate_hex"},
     receipt_checks,
     H33_RECEIPT_CHECKS},
};

hats_rc hats_h33_header_kind(hats_stage *stage, h33_kind *kind) {
    const hats_value *profile = hats_header(stage, "profile");
    for (uint32_t i = 0; i < H33_KIND_COUNT; i++) {
        if (hats_is_text(profile, hats_h33_kinds[i].profile)) {
            *kind = (h33_kind)i;
            return HATS_OK;
        }
    }
    return hats_refuse_setting(stage, hats_get(profile, ""), "this stage needs the reader h33");
}

hats_rc hats_h33_option_is_for(hats_stage *stage, const char *option, h33_kind wanted,
                               h33_kind actual) {
    if (wanted == actual || !hats_is_present(hats_option(stage, option))) {
        return HATS_OK;
    }
    return stage->host->refuse(stage, hats_phrase("--%s", option).text, 0, 0,
                               hats_phrase("it is for %s, and the input is %s; leave it out",
                                           hats_h33_kinds[wanted].title,
                                           hats_h33_kinds[actual].title)
                                   .text);
}

hats_rc hats_h33_ignore_records(hats_stage *stage, void *instance,
                                const hats_record *const *records, size_t count) {
    (void)stage, (void)instance, (void)records, (void)count;
    return HATS_OK;
}

void hats_h33_prepare(hats_stage *stage, h33_kind kind, h33_check checks[H33_MAX_CHECKS]) {
    for (size_t i = 0; i < hats_h33_kinds[kind].check_count; i++) {
        checks[i] = (h33_check){.stage = stage, .row = &hats_h33_kinds[kind].checks[i]};
    }
}

h33_check *hats_h33_begin(h33_check *check) {
    check->has_run = true;
    check->examined = 1;
    return check;
}

hats_rc hats_h33_fail(h33_check *check, hats_finding finding) {
    check->has_failed = true;
    finding.code = check->row->code;
    finding.severity = HATS_FAILURE;
    finding.flags = finding.record != NULL ? HATS_FINDING_LATE : 0;
    return hats_report(check->stage, finding);
}

hats_rc hats_h33_hash_file(hats_stage *stage, const hats_value *path, const char *inside,
                           uint8_t digest[HATS_HASH_SIZE]) {
    hats_stream *stream = NULL;
    HATS_TRY(stage->host->open_stream(stage, path, inside, &stream));
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    uint8_t block[32 * 1024];
    size_t got = 0;
    do {
        HATS_TRY(stage->host->read_stream(stage, stream, block, sizeof block, &got));
        hats_keccak_absorb(&sponge, block, got);
    } while (got == sizeof block);
    hats_sha3_256_final(&sponge, digest);
    return stage->host->close_stream(stage, stream);
}
