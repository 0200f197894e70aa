#include "intent_checks.h"

#include "crypto/hash.h"

hats_rc hats_given_skill_read(hats_stage *stage, hats_given_skill *skill) {
    const hats_value *path = hats_option(stage, "skill");
    skill->is_given = hats_is_present(path);
    if (!skill->is_given) {
        return HATS_OK;
    }
    hats_value source;
    hats_error error;
    HATS_TRY(hats_refuse_private_key(stage, path->as.text));
    HATS_TRY(stage->host->read_file(stage, path, HATS_MTX_MAX_SIZE, &source));
    if (!hats_mtx_read(hats_value_bytes(&source), &skill->arena, &skill->mtx, &error)) {
        return hats_stage_fail(stage, path->as.text, &error);
    }
    return HATS_OK;
}

hats_rc hats_expect_text(hats_stage *stage, const hats_record *record, const char *code,
                         const char *field, hats_bytes expected, hats_bytes actual,
                         const char *message) {
    if (hats_bytes_equal(expected, actual)) {
        return HATS_OK;
    }
    return hats_report(stage, (hats_finding){.severity = HATS_FAILURE,
                                             .code = code,
                                             .record = record,
                                             .field = field,
                                             .expected = hats_shown(expected).text,
                                             .actual = hats_shown(actual).text,
                                             .message = message});
}

hats_rc hats_check_claimed_hash(hats_stage *stage, const hats_record *record,
                                const hats_matrix_document *document, const uint8_t hash[32]) {
    const hats_phrase_text message = hats_phrase(
        "The %s %s.", document->kind == HATS_DOCUMENT_PLAN ? "plan" : "intent",
        document->claimed.size > 0 ? "does not have the hash that it states" : "states no hash");
    return hats_expect_text(stage, record, "MATRIX_HASH_MISMATCH", "hash",
                            hats_bytes_of(hats_hex32(hash).text), document->claimed, message.text);
}

static const hats_matrix_json *metadata_of(const hats_matrix_document *intent) {
    return hats_matrix_document_member(intent->tree, "compile_metadata");
}

hats_bytes hats_metadata_text(const hats_matrix_document *intent, const char *name) {
    return hats_matrix_document_text(metadata_of(intent), name);
}

static hats_hex32_text hash_of_parts(const hats_bytes *parts, size_t count) {
    hats_sha256_state state;
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256_init(&state);
    for (size_t i = 0; i < count; i++) {
        hats_sha256_update(&state, "\x1F", i > 0 ? 1 : 0);
        hats_sha256_update(&state, parts[i].data, parts[i].size);
    }
    hats_sha256_final(&state, hash);
    return hats_hex32(hash);
}

static hats_rc check_seed(hats_stage *stage, const hats_record *record,
                          const hats_matrix_document *intent) {
    const hats_bytes seed = hats_metadata_text(intent, "seed");
    if (seed.size == 0) {
        return hats_report(stage,
                           (hats_finding){.severity = HATS_WARNING,
                                          .code = "MATRIX_SEED_ABSENT",
                                          .record = record,
                                          .field = "compile_metadata.seed",
                                          .message = "The intent records no seed to check."});
    }
    const hats_bytes parts[] = {hats_matrix_document_text(intent->tree, "id"),
                                hats_matrix_document_text(intent->tree, "actor"),
                                hats_metadata_text(intent, "cortex_snapshot_hash"),
                                hats_metadata_text(intent, "mtx_digest"),
                                hats_metadata_text(intent, "model_digest")};
    return hats_expect_text(
        stage, record, "MATRIX_SEED_MISMATCH", "compile_metadata.seed",
        hats_bytes_of(hash_of_parts(parts, HATS_COUNT(parts)).text), seed,
        "The seed does not follow from the intent's id, actor and three digests.");
}

static hats_rc check_model(hats_stage *stage, const hats_record *record,
                           const hats_matrix_document *intent) {
    const hats_bytes name = hats_metadata_text(intent, "model_version");
    const hats_bytes digest = hats_metadata_text(intent, "model_digest");
    if (name.size == 0 && digest.size == 0) {
        return HATS_OK;
    }
    return hats_expect_text(stage, record, "MATRIX_METADATA_INVALID",
                            "compile_metadata.model_digest",
                            hats_bytes_of(hash_of_parts(&name, 1).text), digest,
                            "model_digest is not the hash of model_version.");
}

static hats_rc check_digest_form(hats_stage *stage, const hats_record *record,
                                 const hats_matrix_document *intent, const char *name) {
    const hats_bytes text = hats_metadata_text(intent, name);
    uint8_t digest[HATS_HASH_SIZE];
    if (text.size == 0 || hats_hex_decode(text, digest, sizeof digest)) {
        return HATS_OK;
    }
    return hats_report(stage,
                       (hats_finding){.severity = HATS_FAILURE,
                                      .code = "MATRIX_METADATA_INVALID",
                                      .record = record,
                                      .field = hats_phrase("compile_metadata.%s", name).text,
                                      .expected = "64 hex digits",
                                      .actual = hats_shown(text).text,
                                      .message = hats_phrase("%s is not a digest.", name).text});
}

static hats_rc check_temperature(hats_stage *stage, const hats_record *record,
                                 const hats_matrix_document *intent) {
    const hats_matrix_json *given = hats_matrix_document_member(metadata_of(intent), "temperature");
    if (given == NULL) {
        return HATS_OK;
    }
    const char *text = (const char *)given->text.data;
    if (strcspn(text, "123456789") >= strcspn(text, "eE")) {
        return HATS_OK;
    }
    return hats_expect_text(stage, record, "MATRIX_METADATA_INVALID",
                            "compile_metadata.temperature", hats_bytes_of("0"), given->text,
                            "Matrix always compiles at temperature 0.");
}

hats_rc hats_check_metadata(hats_stage *stage, const hats_record *record,
                            const hats_matrix_document *intent) {
    HATS_TRY(check_seed(stage, record, intent));
    HATS_TRY(check_model(stage, record, intent));
    HATS_TRY(check_digest_form(stage, record, intent, "mtx_digest"));
    HATS_TRY(check_digest_form(stage, record, intent, "cortex_snapshot_hash"));
    return check_temperature(stage, record, intent);
}

/* A skill that does not name itself leaves nothing to compare. */
static hats_rc check_skill_name(hats_stage *stage, const hats_record *record,
                                const hats_matrix_document *intent, const char *member,
                                hats_bytes in_skill) {
    const hats_bytes in_intent = hats_metadata_text(intent, member);
    if (in_skill.size == 0 || in_intent.size == 0) {
        return HATS_OK;
    }
    return hats_expect_text(stage, record, "MATRIX_SKILL_MISMATCH",
                            hats_phrase("compile_metadata.%s", member).text, in_skill, in_intent,
                            hats_phrase("%s is not what the skill file says.", member).text);
}

hats_rc hats_check_skill(hats_stage *stage, const hats_record *record,
                         const hats_matrix_document *intent, const hats_mtx *skill) {
    HATS_TRY(
        hats_report_notes(stage, record, "MATRIX_DIGEST_SHARED", "the skill file", &skill->losses));
    HATS_TRY(hats_expect_text(stage, record, "MATRIX_SKILL_MISMATCH", "compile_metadata.mtx_digest",
                              hats_bytes_of(hats_hex32(skill->digest).text),
                              hats_metadata_text(intent, "mtx_digest"),
                              "The intent was not compiled from this skill file."));
    HATS_TRY(check_skill_name(stage, record, intent, "skill_id", skill->id));
    return check_skill_name(stage, record, intent, "skill_version", skill->version);
}
