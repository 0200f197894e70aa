/* The members of H33's files. */
#include "document.h"

static const h33_member metadata[] = {
    {"exported_at", H33_TEXT, 0, NULL},          {"exporter_principal_kind", H33_TEXT, 0, NULL},
    {"exporter_tenant_id", H33_UUID, 0, NULL},   {"case_id", H33_UUID, 0, NULL},
    {"bundle_version", H33_TEXT, 0, NULL},       {"schema_hash", H33_TEXT, 0, NULL},
    {"verifier_min_version", H33_TEXT, 0, NULL}, {0},
};

static const h33_member case_file[] = {
    {"case_number", H33_TEXT, 0, NULL},
    {"title", H33_TEXT, 0, NULL},
    {"case_type", H33_TEXT, 0, NULL},
    {"status", H33_TEXT, 0, NULL},
    {"priority", H33_TEXT, 0, NULL},
    {"severity", H33_TEXT, 0, NULL},
    {"opened_by_human_id", H33_UUID, 0, NULL},
    {"assigned_human_id", H33_UUID, H33_OPTIONAL, NULL},
    {"continuity_hash_hex", H33_TEXT, 0, NULL},
    {"predecessor_hash_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"evidence_bundle_root_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"created_at", H33_TEXT, 0, NULL},
    {"closed_at", H33_TEXT, H33_OPTIONAL, NULL},
    {0},
};

static const h33_member agent[] = {
    {"agent_id_hex", H33_TEXT, 0, NULL},
    {"canonical_name", H33_TEXT, 0, NULL},
    {"display_name", H33_TEXT, 0, NULL},
    {"agent_type", H33_TEXT, 0, NULL},
    {"tier_depth", H33_I32, 0, NULL},
    {"status", H33_TEXT, 0, NULL},
    {"parent_agent_id_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {0},
};

static const h33_member human[] = {
    {"human_id", H33_UUID, 0, NULL},
    {"display_name", H33_TEXT, 0, NULL},
    {"role", H33_TEXT, 0, NULL},
    {0},
};

static const h33_member entry[] = {
    {"event_kind", H33_TEXT, 0, NULL},
    {"event_id", H33_UUID, 0, NULL},
    {"session_id", H33_UUID, H33_OPTIONAL, NULL},
    {"sequence_in_session", H33_I64, H33_OPTIONAL, NULL},
    {"action_kind", H33_TEXT, H33_OPTIONAL, NULL},
    {"proof_kind", H33_TEXT, H33_OPTIONAL, NULL},
    {"commitment_hex", H33_TEXT, 0, NULL},
    {"receipt_hex", H33_TEXT, 0, NULL},
    {"timestamp", H33_TEXT, 0, NULL},
    {"agent_id_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"prior_action_hash_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"requires_authority_scope", H33_TEXT, H33_OPTIONAL, NULL},
    {0},
};

static const h33_member timeline[] = {
    {"continuity_hash_hex", H33_TEXT, 0, NULL},
    {"evidence_bundle_root_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"entries", H33_OBJECT, H33_LIST, entry},
    {0},
};

static const h33_member frame[] = {
    {"frame_id", H33_UUID, 0, NULL},
    {"frame_scope", H33_TEXT, 0, NULL},
    {"snapshot_kind", H33_TEXT, 0, NULL},
    {"frame_root_hash_hex", H33_TEXT, 0, NULL},
    {"frame_receipt_hex", H33_TEXT, 0, NULL},
    {"frame_blob_ref", H33_TEXT, H33_OPTIONAL, NULL},
    {"frame_size_bytes", H33_I64, 0, NULL},
    {"created_at", H33_TEXT, 0, NULL},
    {"action_ids", H33_UUID, H33_LIST | H33_MAY_BE_MISSING, NULL},
    {"proof_ids", H33_UUID, H33_LIST | H33_MAY_BE_MISSING, NULL},
    {0},
};

static const h33_member evidence[] = {
    {"bundle_id", H33_UUID, 0, NULL},
    {"bundle_root_hash_hex", H33_TEXT, 0, NULL},
    {"bundle_receipt_hex", H33_TEXT, 0, NULL},
    {"bundle_blob_ref", H33_TEXT, H33_OPTIONAL, NULL},
    {"bundle_size_bytes", H33_I64, 0, NULL},
    {"item_count", H33_I32, 0, NULL},
    {"status", H33_TEXT, 0, NULL},
    {"created_at", H33_TEXT, 0, NULL},
    {0},
};

static const h33_member binding[] = {
    {"binding_id", H33_UUID, 0, NULL},
    {"signing_message_hex", H33_TEXT, 0, NULL},
    {"tenant_id", H33_UUID, 0, NULL},
    {"actor_kind", H33_TEXT, 0, NULL},
    {"agent_id_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"human_id", H33_UUID, H33_OPTIONAL, NULL},
    {"case_id", H33_UUID, H33_OPTIONAL, NULL},
    {"verification_hash_hex", H33_TEXT, 0, NULL},
    {"attributes", H33_PAIR, H33_LIST | H33_MAY_BE_MISSING, NULL},
    {"bound_at", H33_TEXT, 0, NULL},
    {0},
};

static const h33_member event[] = {
    {"event_id", H33_UUID, 0, NULL},
    {"event_kind", H33_TEXT, 0, NULL},
    {"subject_actor_id_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"subject_human_id", H33_UUID, H33_OPTIONAL, NULL},
    {"authority_scope", H33_TEXT, 0, NULL},
    {"effective_at", H33_TEXT, 0, NULL},
    {"receipt_hex", H33_TEXT, 0, NULL},
    {"prior_event_hash_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"this_event_hash_hex", H33_TEXT, 0, NULL},
    {"authority_state_after", H33_TEXT, H33_OPTIONAL, NULL},
    {0},
};

static const h33_member tip[] = {
    {"subject_actor_id_hex", H33_TEXT, H33_OPTIONAL, NULL},
    {"subject_human_id", H33_UUID, H33_OPTIONAL, NULL},
    {"authority_scope", H33_TEXT, 0, NULL},
    {"terminal_event_hash_hex", H33_TEXT, 0, NULL},
    {"event_count", H33_U32, 0, NULL},
    {0},
};

static const h33_member bundle[] = {
    {"version", H33_TEXT, 0, NULL},
    {"export_metadata", H33_OBJECT, 0, metadata},
    {"tenant_id", H33_UUID, 0, NULL},
    {"case_id", H33_UUID, 0, NULL},
    {"case", H33_OBJECT, 0, case_file},
    {"agents", H33_OBJECT, H33_LIST, agent},
    {"humans", H33_OBJECT, H33_LIST | H33_MAY_BE_MISSING, human},
    {"timeline", H33_OBJECT, 0, timeline},
    {"frames", H33_OBJECT, H33_LIST, frame},
    {"evidence_bundles", H33_OBJECT, H33_LIST, evidence},
    {"substrate_bindings", H33_OBJECT, H33_LIST, binding},
    {"verifier_artifact_refs", H33_TEXT, H33_LIST, NULL},
    {"governance_events", H33_OBJECT, H33_LIST | H33_MAY_BE_MISSING, event},
    {"governance_chain_tips", H33_OBJECT, H33_LIST | H33_MAY_BE_MISSING, tip},
    {0},
};

static const h33_member unsigned_check[] = {
    {"check", H33_CHECK_NAME, 0, NULL}, {"passed", H33_BOOL, 0, NULL},
    {"message", H33_TEXT, 0, NULL},     {"failure_mode", H33_TEXT, H33_OPTIONAL, NULL},
    {"examined", H33_U64, 0, NULL},     {0},
};

static const h33_member unsigned_report[] = {
    {"bundle_version", H33_TEXT, 0, NULL},  {"tenant_id", H33_UUID, 0, NULL},
    {"case_id", H33_UUID, 0, NULL},         {"passed", H33_BOOL, 0, NULL},
    {"strict", H33_BOOL, 0, NULL},          {"checks", H33_OBJECT, H33_LIST, unsigned_check},
    {"warnings", H33_TEXT, H33_LIST, NULL}, {0},
};

static const h33_member transcript[] = {
    {"verifier_name", H33_TEXT, 0, NULL},
    {"verifier_version", H33_TEXT, 0, NULL},
    {"signed_at", H33_TEXT, 0, NULL},
    {"bundle_sha3_256_hex", H33_TEXT, 0, NULL},
    {"signed_payload_b64", H33_TEXT, 0, NULL},
    {"signed_payload_sha3_256_hex", H33_TEXT, 0, NULL},
    {"signature_algorithm", H33_TEXT, 0, NULL},
    {"verifier_public_key_b64", H33_TEXT, 0, NULL},
    {"verifier_public_key_fingerprint_hex", H33_TEXT, 0, NULL},
    {"signature_b64", H33_TEXT, 0, NULL},
    {0},
};

static const h33_member signed_report[] = {
    {"envelope_version", H33_TEXT, 0, NULL},
    {"report", H33_OBJECT, 0, unsigned_report},
    {"signed_transcript", H33_OBJECT, 0, transcript},
    {0},
};

static const h33_member signed_check[] = {
    {"check", H33_TEXT, 0, NULL},
    {"passed", H33_BOOL, 0, NULL},
    {"examined", H33_U64, 0, NULL},
    {0},
};

const h33_member hats_h33_payload_shape[] = {
    {"domain", H33_TEXT, 0, NULL},
    {"verifier_name", H33_TEXT, 0, NULL},
    {"verifier_version", H33_TEXT, 0, NULL},
    {"verifier_public_key_fingerprint_hex", H33_TEXT, 0, NULL},
    {"bundle_sha3_256_hex", H33_TEXT, 0, NULL},
    {"bundle_version", H33_TEXT, 0, NULL},
    {"tenant_id", H33_UUID, 0, NULL},
    {"case_id", H33_UUID, 0, NULL},
    {"passed", H33_BOOL, 0, NULL},
    {"strict", H33_BOOL, 0, NULL},
    {"checks", H33_OBJECT, H33_LIST, signed_check},
    {"signed_at", H33_TEXT, 0, NULL},
    {0},
};

static const h33_member receipt[] = {
    {"on_chain_hash", H33_HEX, 0, NULL},
    {"receipt_hex", H33_HEX, 0, NULL},
    {"substrate_hex", H33_HEX, 0, NULL},
    {0},
};

const h33_member *const hats_h33_shapes[H33_KIND_COUNT] = {bundle, signed_report, receipt};
