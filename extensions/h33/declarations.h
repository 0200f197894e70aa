/* What the H33 stages take and report, for --help, the manual and `hats explain`. */
#ifndef HATS_H33_DECLARATIONS_H
#define HATS_H33_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_parameter hats_h33_trust_options[] = {
    {"trust", "FILE", "H33: its key ids are the fingerprints of report keys",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_ANCHOR},
    {"signer", "KEY_ID", "H33: a report key's fingerprint",
     HATS_PARAMETER_REPEATS | HATS_PARAMETER_ANCHOR},
    {"key", "FILE", "H33: an ML-DSA-65 report key",
     HATS_PARAMETER_PATH | HATS_PARAMETER_REPEATS | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_KEY |
         HATS_PARAMETER_ANCHOR},
    {"report", "FILE", "H33: a signed report on this bundle",
     HATS_PARAMETER_PATH | HATS_PARAMETER_ANCHOR},
    {"allow-unsigned", NULL, "H33: accept a replay bundle or receipt that nobody signed", 0},
    {0},
};

static const hats_code hats_h33_trust_codes[] = {
    {"H33_UNSIGNED",
     "An H33 replay bundle or receipt carries no signature, so anyone can write one that passes.",
     "For a bundle, give a signed report with --report and pin its key. To accept mere "
     "consistency, give --allow-unsigned."},
    {"H33_KEY_NOT_APPLICABLE", "A HATS key was given for H33 evidence, which no HATS key can sign.",
     "If you expected a HATS bundle, this is not it. Otherwise pin the report's key with --signer "
     "or --trust."},
    {0},
};

static const hats_declaration hats_h33_trust_declaration = {
    .id = "h33-trust",
    .options = hats_h33_trust_options,
    .codes = hats_h33_trust_codes,
};

static const hats_parameter hats_h33_checks_options[] = {
    {"payloads", "DIR", "H33: the directory of the blobs that a replay bundle refers to",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT},
    {"strict", NULL, "H33: fail the checks that would otherwise be skipped", 0},
    {"bundle", "FILE", "H33: the bundle that this signed report should be about",
     HATS_PARAMETER_PATH},
    {"data", "FILE", "H33: the data that this receipt should attest", HATS_PARAMETER_PATH},
    {0},
};

static const hats_code hats_h33_checks_codes[] = {
    {"H33_SCHEMA_PARSE",
     "The header of an H33 replay bundle disagrees with itself, or asks for a later verifier than "
     "0.4.0.",
     "If it names a later version, use a verifier that knows it. Otherwise ask for the bundle "
     "again."},
    {"H33_TIMELINE_ORDERING",
     "A timeline entry's time, or an action's number in its session, goes backwards.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_MERKLE_ROOTS",
     "A blob is missing, lies outside the payload directory or does not have its stated digest; or "
     "--strict was given without --payloads.",
     "Give the directory of the exported blobs with --payloads DIR."},
    {"H33_RECEIPT_COMMITMENTS",
     "The receipts of a session's actions do not form an unbroken chain.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_FRAME_REFS_RESOLVE", "A frame names an action or proof that the timeline lacks.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_CONTINUITY_CONSISTENCY", "The case and the timeline state different continuity hashes.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_NO_ORPHANS",
     "An id of an entry, frame or binding repeats, or an action names an agent that is not listed.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_HASH_ALGORITHMS_KNOWN", "The bundle relies on a verifier that is not one of H33's four.",
     "Ask the exporter what that verifier is."},
    {"H33_SAME_SCOPE_ISOLATION", "A substrate binding belongs to another tenant or case.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_SUBSTRATE_BINDINGS",
     "A substrate binding is malformed or does not have its stated digest.",
     "Treat the bundle as altered or wrongly exported, and ask for it again."},
    {"H33_AUTHORITY_TEMPORAL_VALIDITY",
     "A governance chain is broken, or an agent acted without the authority that the action needs.",
     "Read failure_mode in the result's checks: temporal_violation is the agent's conduct, and "
     "chain_integrity_violation a fault in the record."},
    {"H33_BLOBS_NOT_CHECKED",
     "No blob was compared with its digest, because no payload directory was given.",
     "Give it with --payloads DIR."},
    {"H33_TIME_ORDER_MISLEADS",
     "The bundle's times differ in precision or zone, so H33's ordering of them as text is not "
     "their order in time.",
     "Compare the times of the actions and governance events yourself."},
    {"H33_REPORT_ENVELOPE_UNKNOWN",
     "A signed report has an unknown envelope version or signature algorithm.",
     "Use a verifier that knows them, or ask for a report of version 0.1."},
    {"H33_REPORT_ENCODING_INVALID",
     "A signed report's key, signature or payload is not padded base64 of the right size.",
     "Treat the report as altered, and ask its signer for the original."},
    {"H33_REPORT_DIGEST_MISMATCH",
     "A signed report's key or payload does not have its stated digest.",
     "Treat the report as altered, and ask its signer for the original."},
    {"H33_REPORT_PAYLOAD_INVALID",
     "A signed report's payload is malformed, is for another purpose or names another key.",
     "Treat the report as altered, and ask its signer for the original."},
    {"H33_REPORT_SIGNATURE_INVALID", "A signed report's signature does not hold.",
     "Treat the report as altered, and ask its signer for the original."},
    {"H33_REPORT_OTHER_BUNDLE",
     "The signed report is about other bytes, or another tenant or case, than the bundle given.",
     "Use the bundle exactly as it was exported: saving it again changes its bytes."},
    {"H33_REPORT_RECORDS_FAILURE", "The signed report is intact, and says that the bundle failed.",
     "Verify the bundle itself to see why."},
    {"H33_SUBSTRATE_INVALID",
     "A receipt's substrate has the wrong length, or an unknown version or computation type.",
     "Ask for the receipt as it was issued."},
    {"H33_ON_CHAIN_HASH_MISMATCH",
     "A receipt's on-chain hash is not the hash of a valid substrate.",
     "Ask for the receipt as it was issued."},
    {"H33_RECEIPT_LENGTH", "A receipt's receipt_hex does not have 42 bytes.",
     "Ask for the receipt as it was issued."},
    {"H33_ON_CHAIN_HASH_LENGTH", "A receipt's on_chain_hash does not have 32 bytes.",
     "Ask for the receipt as it was issued."},
    {"H33_DATA_MISMATCH", "The receipt attests other data than the file given with --data.",
     "Give the exact bytes that were attested; a final newline counts."},
    {0},
};

static const hats_declaration hats_h33_checks_declaration = {
    .id = "h33-checks",
    .options = hats_h33_checks_options,
    .codes = hats_h33_checks_codes,
};

#endif
