/* What the Matrix stages take and report, for --help, the manual and `hats explain`. */
#ifndef HATS_MATRIX_DECLARATIONS_H
#define HATS_MATRIX_DECLARATIONS_H

#include <hats/plugin.h>

#define HATS_MATRIX_ROOT_OPTION                                                       \
    {                                                                                 \
        "root", "HASH", "Matrix: a root, digest or hash that you got from elsewhere", \
            HATS_PARAMETER_REPEATS | HATS_PARAMETER_ANCHOR                            \
    }
#define HATS_MATRIX_UNSIGNED_OPTION                                                 \
    {                                                                               \
        "allow-unsigned", NULL, "Matrix: accept evidence that nothing vouches for", \
            HATS_PARAMETER_ANCHOR                                                   \
    }
#define HATS_MATRIX_SKILL_OPTION                                                   \
    {                                                                              \
        "skill", "FILE", "Matrix: the SKILL.mtx that an intent was compiled from", \
            HATS_PARAMETER_PATH                                                    \
    }
#define HATS_MATRIX_CANONICAL_OPTION \
    { "canonical", NULL, "Matrix: add the text that was hashed to the result", 0 }
/* Not HATS_PARAMETER_PUBLIC: Matrix spells its private keys just like its public ones. */
#define HATS_MATRIX_KEY_OPTION                                                  \
    {                                                                           \
        "key", "FILE", "Matrix: an executor's Ed25519 public key",              \
            HATS_PARAMETER_PATH | HATS_PARAMETER_REPEATS | HATS_PARAMETER_KEY | \
                HATS_PARAMETER_ANCHOR                                           \
    }

static const hats_parameter hats_matrix_skill_options[] = {
    HATS_MATRIX_CANONICAL_OPTION,
    {0},
};

static const hats_declaration hats_matrix_skill_declaration = {
    .id = "matrix-skill",
    .options = hats_matrix_skill_options,
};

static const hats_parameter hats_matrix_document_options[] = {
    HATS_MATRIX_CANONICAL_OPTION,
    {"kind", "intent|plan", "Matrix: what the document is, if its members do not say", 0},
    {0},
};

static const hats_code hats_matrix_document_codes[] = {
    {"MATRIX_MEMBER_IGNORED",
     "A JSON member is unknown, repeated, empty or in another case, so the hash or signature does "
     "not cover it as written.",
     "Do not rely on that member."},
    {0},
};

static const hats_declaration hats_matrix_document_declaration = {
    .id = "matrix-document",
    .options = hats_matrix_document_options,
    .codes = hats_matrix_document_codes,
};

static const hats_parameter hats_matrix_run_options[] = {
    {"store", "PATH", "Matrix: the store to match a run's signed roots against",
     HATS_PARAMETER_PATH},
    {0},
};

static const hats_declaration hats_matrix_run_declaration = {
    .id = "matrix-run",
    .options = hats_matrix_run_options,
};

static const hats_parameter hats_matrix_hashes_options[] = {
    HATS_MATRIX_SKILL_OPTION,
    {0},
};

static const hats_code hats_matrix_hashes_codes[] = {
    {"MATRIX_HASH_MISMATCH",
     "An intent, a plan, an envelope or a skill does not have the hash that it states, or an "
     "intent or plan states none.",
     "Get the file again from its source; it was changed after it was hashed."},
    {"MATRIX_SEED_MISMATCH",
     "An intent's D11 seed does not follow from its id, actor and three digests.",
     "Treat the compile metadata as altered."},
    {"MATRIX_SEED_ABSENT", "An intent records no D11 seed, so none was checked.",
     "Nothing, unless Matrix's compiler should have made this intent."},
    {"MATRIX_METADATA_INVALID",
     "model_digest is not the hash of the model's name, a digest is not 64 hex digits, or the "
     "temperature is not 0.",
     "Treat the compile metadata as altered."},
    {"MATRIX_SKILL_MISMATCH", "The intent was not compiled from the file that --skill names.",
     "Find the version of the skill that was in use; hats matrix digest prints a file's digest."},
    {"MATRIX_DIGEST_SHARED",
     "Part of a .mtx file is left out of its digest, so a different file has the same one.",
     "Do not rely on the digest for that part."},
    {0},
};

static const hats_declaration hats_matrix_hashes_declaration = {
    .id = "matrix-hashes",
    .options = hats_matrix_hashes_options,
    .codes = hats_matrix_hashes_codes,
};

static const hats_parameter hats_matrix_signature_options[] = {
    HATS_MATRIX_KEY_OPTION,
    HATS_MATRIX_UNSIGNED_OPTION,
    {0},
};

static const hats_code hats_matrix_signature_codes[] = {
    {"MATRIX_ENVELOPE_MALFORMED",
     "A file of a run, or a document inside its body, cannot be read as what it should be.",
     "Copy the run again from its source."},
    {"MATRIX_ENVELOPE_INVALID",
     "An envelope has an unknown schema version or kind, or an empty id, at, from or intent.",
     "Reject it; Matrix does too."},
    {"MATRIX_SIGNATURE_MISSING", "An envelope has no signature.",
     "Reject it; Matrix signs every envelope."},
    {"MATRIX_SIGNATURE_INVALID",
     "An envelope's Ed25519 signature does not hold under the key that its sender's DID names.",
     "Treat the envelope as altered or forged."},
    {"MATRIX_SIGNER_UNKNOWN", "The sender's DID names none of the keys that were given.",
     "Ask the operator for the executor's public key, and give it with --key."},
    {"MATRIX_KEY_NEEDED", "No signature was checked: an envelope does not hold its signer's key.",
     "Give the executor's public key with --key."},
    {0},
};

static const hats_declaration hats_matrix_signature_declaration = {
    .id = "matrix-signature",
    .options = hats_matrix_signature_options,
    .codes = hats_matrix_signature_codes,
};

static const hats_parameter hats_matrix_ties_options[] = {
    HATS_MATRIX_SKILL_OPTION,
    {0},
};

static const hats_code hats_matrix_ties_codes[] = {
    {"MATRIX_RUN_INCOMPLETE",
     "A run's first, middle or last message is missing. In a snapshot, a run with no end may only "
     "be in progress.",
     "Ask for the whole run, or for a later snapshot."},
    {"MATRIX_RUN_DISORDERED",
     "A message of a run is repeated, misnamed, or does not follow the one that it names.",
     "Copy the run again, with its file names unchanged."},
    {"MATRIX_RUN_MISMATCH",
     "A message names another intent or plan than the rest of its run, or than its directory.",
     "Treat the run as put together from several."},
    {0},
};

static const hats_declaration hats_matrix_ties_declaration = {
    .id = "matrix-ties",
    .options = hats_matrix_ties_options,
    .codes = hats_matrix_ties_codes,
};

static const hats_parameter hats_matrix_trust_options[] = {
    HATS_MATRIX_KEY_OPTION,
    HATS_MATRIX_ROOT_OPTION,
    HATS_MATRIX_UNSIGNED_OPTION,
    {0},
};

static const hats_code hats_matrix_trust_codes[] = {
    {"MATRIX_ROOT_UNKNOWN", "The hash given with --root is not that of this evidence.",
     "Check the hash; if it is right, the evidence is not what you recorded."},
    {"MATRIX_UNSIGNED",
     "The hashes agree with each other, but nothing from outside vouches for them.",
     "Verify a signed run with --key and --store or --skill, give --root, or pass "
     "--allow-unsigned."},
    {0},
};

static const hats_declaration hats_matrix_trust_declaration = {
    .id = "matrix-trust",
    .options = hats_matrix_trust_options,
    .codes = hats_matrix_trust_codes,
};

static const hats_parameter hats_matrix_cortex_options[] = {
    HATS_MATRIX_ROOT_OPTION,
    {0},
};

static const hats_code hats_matrix_cortex_codes[] = {
    {"MATRIX_JOURNAL_BROKEN",
     "The check journal: an entry is missing, misnumbered or malformed, the count is wrong, or an "
     "attest and its learn_weights are not a pair.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_ROOT_MISMATCH",
     "The check root: the stored nodes give another root than the records do.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_NODE_MISMATCH",
     "The check nodes: a stored tree node is not the one that the records give.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_VERSION_MISMATCH",
     "The check versions: a version of a memory is altered, missing, out of turn or not in the "
     "journal.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_HEAD_MISMATCH",
     "The check heads: a memory's head is not what its journal entries give.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_HEAD_HASH_MISMATCH",
     "The check head-hash: a head does not rewind to the hash in its last update_head entry.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_TOMB_MISMATCH", "The check tombs: the tomb/ keys and the tombstoned heads differ.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_EDGE_MISMATCH",
     "The check edges: an edge's two copies and its journal entries differ.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_CHECKPOINT_MISMATCH",
     "The check checkpoints: a checkpoint is not what its last compact entry records.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_MANIFEST_MISMATCH",
     "The check manifests: a manifest is missing, or its roots are not those of the store at that "
     "entry.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_INDEX_MISMATCH",
     "The check indexes: an index key is missing or follows from no head, so searches give wrong "
     "answers.",
     "If no other check fails, Matrix's rebuild repairs it."},
    {"MATRIX_VECTOR_MISMATCH",
     "The check vectors: a vector does not have the hash that it and the journal record.",
     "Treat the store as altered, and compare it with an earlier copy."},
    {"MATRIX_EMBEDDER_RACE",
     "A head lacks a change that the journal has, exactly as when Matrix's embedder overwrites it. "
     "An honest store can have this.",
     "Read the named entry: its change is not in effect."},
    {"MATRIX_KEY_UNKNOWN", "The store has a key that Matrix does not write, and nothing covers it.",
     "Do not rely on that key."},
    {"MATRIX_STORE_EMPTY",
     "The store has no journal entries: it was never used, or its export failed.",
     "Check that this is the store you meant."},
    {"MATRIX_LOG_CUT",
     "The newest log ends within a record, as when an open store is copied. It was read up to "
     "there.",
     "For the latest writes, copy the store while Matrix is stopped."},
    {"MATRIX_LOG_DAMAGED",
     "The newest log's last record has a bad checksum, or the manifest is cut short: a write in "
     "progress, or damage.",
     "Copy the store again, best while Matrix is stopped."},
    {"MATRIX_SIGNED_ROOT_MISMATCH", "A root that a run signed is not in the store's past.",
     "Check that it is the run's own store; if so, treat the store as altered."},
    {"MATRIX_SIGNED_ROOT_UNSETTLED",
     "A root that a run signed was not found, but later changes keep the store from being rewound "
     "exactly, or the archive lacks it or copied it before the run ended.",
     "Verify a later run or snapshot, or give a later root with --root."},
    {"MATRIX_ROOTS_ONLY",
     "The pipeline compared a store's roots and made none of the cross-checks.",
     "Run hats verify without --pipeline."},
    {0},
};

static const hats_declaration hats_matrix_cortex_declaration = {
    .id = "matrix-cortex",
    .options = hats_matrix_cortex_options,
    .codes = hats_matrix_cortex_codes,
};

#endif
