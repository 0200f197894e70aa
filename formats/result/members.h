/* The names of the members of a result, for its writers and for view.h. Readers use the view.
 * schemas/result.schema.json says what each member holds. */
#ifndef HATS_RESULT_MEMBERS_H
#define HATS_RESULT_MEMBERS_H

/* A result. All but the first two are the host's. */
#define HATS_RESULT_INPUT "input"
#define HATS_RESULT_LOG "log"
#define HATS_RESULT_STATUS "status"
#define HATS_RESULT_EXIT_CODE "exit_code"
#define HATS_RESULT_ERROR "error"
#define HATS_RESULT_VERIFIER_VERSION "verifier_version"
#define HATS_RESULT_LOGICAL_TIMESTAMP "logical_timestamp"
#define HATS_RESULT_FRAME_RESULT "frame_result"
#define HATS_RESULT_FRAME_HASH "frame_hash"
#define HATS_RESULT_INPUT_SHA256 "input_sha256"
#define HATS_RESULT_PIPELINE_DIGEST "pipeline_digest"
#define HATS_RESULT_RUN_DIGEST "run_digest"
#define HATS_RESULT_TRUST_CHECKED "trust_checked"
#define HATS_RESULT_ANSWERS "answers"
#define HATS_RESULT_FAILURES "failures"
#define HATS_RESULT_WARNINGS "warnings"
#define HATS_RESULT_OMITTED "omitted"
#define HATS_RESULT_NOT_CHECKED "not_checked"
#define HATS_RESULT_STAGES "stages"

/* Facts of the reader and the frame that every result has, if only as null. */
#define HATS_RESULT_EVIDENCE "evidence"
#define HATS_RESULT_PROOF_PROFILE "proof_profile"
#define HATS_RESULT_BUNDLE_ID "bundle_id"
#define HATS_RESULT_NODES_VERIFIED "nodes_verified"
#define HATS_RESULT_NODES_TOTAL "nodes_total"
#define HATS_RESULT_SIGNATURES_VALID "signatures_valid"
#define HATS_RESULT_SIGNATURES_TOTAL "signatures_total"
#define HATS_RESULT_CHAIN_INTEGRITY "chain_integrity"
#define HATS_RESULT_CONTENT_HASH "content_hash"
#define HATS_RESULT_HEAD_HASH "head_hash"
#define HATS_RESULT_SEALED "sealed"
#define HATS_RESULT_SIGNERS "signers"

/* Those that reports show if a result has them. */
#define HATS_RESULT_SESSION_ID "session_id"
#define HATS_RESULT_TENANT_ID "tenant_id"
#define HATS_RESULT_CREATED_AT "created_at"
#define HATS_RESULT_ATTRIBUTES "attributes"
#define HATS_RESULT_SEAL_STATUS "seal_status"
#define HATS_RESULT_TIMELINE "timeline"
#define HATS_RESULT_TRAIL "trail"

/* The proof profile of a trail. */
#define HATS_TRAIL_PROFILE "hats-trail-1"

/* In `not_checked`, where the trust file lists several trails. An audit does check that. */
#define HATS_OTHER_TRAILS_REMARK \
    "Whether every trail that the trust file lists is here: hats audit checks that."

/* In `timeline`. */
#define HATS_RESULT_STEP "step"
#define HATS_RESULT_PARTS "parts"
#define HATS_RESULT_FIRST_FAILURE "first_failure"

/* With --journal: an object, and in it the number of the entry. */
#define HATS_RESULT_JOURNAL "journal"
#define HATS_RESULT_SEQ "seq"

/* In `answers`, and in each of these three. */
#define HATS_RESULT_INTACT "intact"
#define HATS_RESULT_COMPLETE "complete"
#define HATS_RESULT_TRUSTED "trusted"
#define HATS_RESULT_ANSWER "answer"
#define HATS_RESULT_DETAIL "detail"

/* The `detail` of a question that no stage answered. */
#define HATS_ANSWER_NOT_CHECKED "not checked"

/* A finding. */
#define HATS_RESULT_NODE_ID "node_id"
#define HATS_RESULT_ERROR_CODE "error_code"
#define HATS_RESULT_SEVERITY "severity"
#define HATS_RESULT_STAGE "stage"
#define HATS_RESULT_FIELD "field"
#define HATS_RESULT_EXPECTED "expected"
#define HATS_RESULT_ACTUAL "actual"
#define HATS_RESULT_MESSAGE "message"
#define HATS_RESULT_RECORD_KIND "record_kind"
#define HATS_RESULT_RECORD_LABEL "record_label"
#define HATS_RESULT_LINE "line"
/* Those of a finding's HATS_RESULT_LOG, with HATS_RESULT_LINE. */
#define HATS_RESULT_FILE "file"
#define HATS_RESULT_SOURCE "source"
#define HATS_RESULT_TIME "time"
#define HATS_RESULT_ENTRY "entry"

/* An entry of `stages`. */
#define HATS_RESULT_ID "id"
#define HATS_RESULT_VERSION "version"
#define HATS_RESULT_ROLE "role"
#define HATS_RESULT_RECORDS_EXAMINED "records_examined"
#define HATS_RESULT_SKIPPED "skipped"
#define HATS_RESULT_SHA256 "sha256"
#define HATS_RESULT_ISOLATION "isolation"
#define HATS_RESULT_CORE "core"
#define HATS_RESULT_VENDOR "vendor"
#define HATS_RESULT_CERTIFIER "certifier"
#define HATS_RESULT_CERTIFIERS "certifiers"
#define HATS_RESULT_FACTS "facts"

/* The `format` of an audit, which is its first member. */
#define HATS_AUDIT_FORMAT "hats-audit-1"

/* A document of many results. */
#define HATS_RESULT_BUNDLES "bundles"
#define HATS_RESULT_SUMMARY "summary"

/* A summary, beside `status`, `exit_code`, `verifier_version`, `logical_timestamp`, `warnings` and
 * `not_checked`. The last two here are in `shard`. */
#define HATS_RESULT_FORMAT "format"
#define HATS_RESULT_INPUTS "inputs"
#define HATS_RESULT_COUNTS "counts"
#define HATS_RESULT_NODES "nodes"
#define HATS_RESULT_OPTIONS "options"
#define HATS_RESULT_SOURCES "sources"
#define HATS_RESULT_SHARD "shard"
#define HATS_RESULT_ALL_INPUTS "all_inputs"
#define HATS_RESULT_ALL_INPUTS_DIGEST "all_inputs_digest"
#define HATS_RESULT_RESULTS_DIGEST "results_digest"
#define HATS_RESULT_SETTINGS "settings"
#define HATS_RESULT_INDEX "index"
#define HATS_RESULT_COUNT "count"

/* Values of `severity`. */
#define HATS_SEVERITY_FAILURE "failure"
#define HATS_SEVERITY_UNDECIDED "undecided"
#define HATS_SEVERITY_WARNING "warning"

/* Facts by which a stage tells reports what it did. The first two say that it compared a whole log,
 * and how many lines of an excerpt it proved. The others count lines of the log that differ. */
#define HATS_FACT_COMPARED "compared"
#define HATS_FACT_ENTRIES_DISCLOSED "entries_disclosed"
#define HATS_FACT_ENTRIES_MATCHED "entries_matched"
#define HATS_FACT_ENTRIES_CHANGED "entries_changed"
#define HATS_FACT_ENTRIES_INSERTED "entries_inserted"
#define HATS_FACT_ENTRIES_REMOVED "entries_removed"
#define HATS_FACT_ENTRIES_UNSEALED "entries_unsealed"

/* A list of the rules that it applied, the members of each, and the values of its `result`. */
#define HATS_FACT_RULES "rules"
#define HATS_RESULT_CODE "code"
#define HATS_RESULT_RESULT "result"
#define HATS_RESULT_EXAMINED "examined"
#define HATS_RESULT_SELECTED "selected"
#define HATS_RULE_PASSED "passed"
#define HATS_RULE_UNDECIDED "undecided"
#define HATS_RULE_FAILED "failed"

/* A fact by which a shipped stage says that an earlier version of it would have found the same. The
 * result and the run digest then name that version. */
#define HATS_FACT_SAME_AS_VERSION "same_as_version"

#endif
