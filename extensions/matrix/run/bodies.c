#include "run.h"

#include "crypto/hash.h"

#define INTENT_SCHEME "matrix://intent/"

typedef struct {
    hats_matrix_run *run;
    const hats_record *record;
    hats_cbor_span_map body;
    hats_arena arena;
} message;

hats_rc hats_run_keep(hats_matrix_run *run, hats_bytes text, hats_bytes *kept) {
    const char *copy = hats_arena_copy(&run->arena, text.data, text.size);
    *kept = (hats_bytes){(const uint8_t *)copy, copy != NULL ? text.size : 0};
    return copy != NULL ? HATS_OK : hats_stage_out_of_memory(run->stage);
}

hats_bytes hats_run_intent_id(const hats_matrix_run *run) {
    const hats_bytes uri = run->intent_uri;
    return hats_bytes_start_with(uri, INTENT_SCHEME)
               ? (hats_bytes){uri.data + strlen(INTENT_SCHEME), uri.size - strlen(INTENT_SCHEME)}
               : uri;
}

/* Where the message that says what to expect is missing, the check of the order reports that. */
static hats_rc expect(const message *m, const char *field, hats_bytes expected, hats_bytes actual,
                      const char *what) {
    return expected.size == 0
               ? HATS_OK
               : hats_expect_text(m->run->stage, m->record, "MATRIX_RUN_MISMATCH", field, expected,
                                  actual, hats_phrase("%s is not %s.", field, what).text);
}

static hats_rc unreadable(const message *m, const char *field, const hats_error *error) {
    if (error->is_fault) {
        return hats_stage_fail(m->run->stage, NULL, error);
    }
    return hats_report(
        m->run->stage,
        (hats_finding){.severity = HATS_FAILURE,
                       .code = "MATRIX_ENVELOPE_MALFORMED",
                       .record = m->record,
                       .field = field,
                       .message =
                           hats_phrase("%s cannot be read: %s.", field, error->message).text});
}

static hats_rc pass_on_root(const message *m, hats_bytes hex, bool is_final) {
    static const uint8_t no_cortex[HATS_HASH_SIZE] = {0};
    uint8_t root[HATS_HASH_SIZE];
    if (!hats_hex_decode(hex, root, sizeof root) || memcmp(root, no_cortex, sizeof root) == 0) {
        return HATS_OK;
    }
    const hats_bytes id = hats_run_intent_id(m->run);
    const hats_member members[] = {{"root", hats_make_bytes(root, sizeof root)},
                                   {"intent_id", hats_make_bytes(id.data, id.size)},
                                   {"is_final", hats_make_bool(is_final)}};
    return hats_annotate(m->run->stage, m->record, "signed_root",
                         hats_make_map(members, HATS_COUNT(members)));
}

static hats_rc check_stored_hash(const message *m, const char *field,
                                 const hats_matrix_document *document, hats_bytes *kept) {
    hats_stage *stage = m->run->stage;
    uint8_t hash[HATS_HASH_SIZE];
    hats_matrix_document_hash_stored(document, m->body.at[0].content, hash);
    HATS_TRY(
        hats_report_notes(stage, m->record, "MATRIX_MEMBER_IGNORED", field, &document->liberties));
    HATS_TRY(hats_check_claimed_hash(stage, m->record, document, hash));
    return hats_run_keep(m->run, hats_bytes_of(hats_hex32(hash).text), kept);
}

static hats_rc check_compiled(message *m) {
    hats_matrix_run *run = m->run;
    hats_matrix_document intent;
    hats_error error;
    if (!hats_matrix_document_read(m->body.at[0].content, HATS_DOCUMENT_INTENT, &m->arena, &intent,
                                   &error)) {
        return unreadable(m, "intent_json", &error);
    }
    HATS_TRY(check_stored_hash(m, "intent_json", &intent, &run->intent_hash));
    HATS_TRY(expect(m, "intent_json.id", hats_run_intent_id(run),
                    hats_matrix_document_text(intent.tree, "id"),
                    "the intent that the envelopes name"));
    HATS_TRY(hats_check_metadata(run->stage, m->record, &intent));
    const hats_mtx *skill = &run->skill->mtx;
    if (run->skill->is_given &&
        (!run->has_company ||
         hats_bytes_equal(hats_metadata_text(&intent, "skill_id"), skill->id))) {
        run->skill_comparisons++;
        HATS_TRY(hats_check_skill(run->stage, m->record, &intent, skill));
    }
    return pass_on_root(m, hats_metadata_text(&intent, "cortex_snapshot_hash"), false);
}

static hats_rc check_accept(message *m) {
    return expect(m, "intent_hash", m->run->intent_hash, m->body.at[0].content,
                  "the hash of the intent that was compiled");
}

static hats_rc check_plan(message *m) {
    hats_matrix_document plan;
    hats_error error;
    if (!hats_matrix_document_read(m->body.at[0].content, HATS_DOCUMENT_PLAN, &m->arena, &plan,
                                   &error)) {
        return unreadable(m, "plan_json", &error);
    }
    HATS_TRY(check_stored_hash(m, "plan_json", &plan, &m->run->plan_hash));
    HATS_TRY(hats_run_keep(m->run, hats_matrix_document_text(plan.tree, "id"), &m->run->plan_id));
    return expect(m, "plan_json.intent_id", hats_run_intent_id(m->run),
                  hats_matrix_document_text(plan.tree, "intent_id"), "the run's intent");
}

static hats_rc check_step(message *m) {
    return expect(m, "plan_id", m->run->plan_id, m->body.at[0].content,
                  "the plan that was proposed");
}

static hats_rc check_attest(message *m) {
    const hats_matrix_run *run = m->run;
    hats_error error;
    const hats_matrix_json *evidence =
        hats_matrix_json_read(m->body.at[2].content, false, &m->arena, &error);
    if (evidence == NULL) {
        return unreadable(m, "evidence_json", &error);
    }
    const struct {
        const char *name;
        hats_bytes expected;
    } ties[] = {{"intent_id", hats_run_intent_id(run)},
                {"intent_hash", run->intent_hash},
                {"plan_id", run->plan_id},
                {"plan_hash", run->plan_hash}};
    for (size_t i = 0; i < HATS_COUNT(ties); i++) {
        HATS_TRY(expect(m, hats_phrase("evidence_json.%s", ties[i].name).text, ties[i].expected,
                        hats_matrix_json_text(evidence, ties[i].name), "that of this run"));
    }
    const hats_bytes root = hats_matrix_json_text(evidence, "cortex_overall_root");
    uint8_t bytes[HATS_HASH_SIZE];
    if (root.size > 0 && !hats_hex_decode(root, bytes, sizeof bytes)) {
        (void)hats_fail(&error, "cortex_overall_root is not 64 hex digits");
        return unreadable(m, "evidence_json", &error);
    }
    return pass_on_root(m, root, true);
}

hats_rc hats_run_check_body(hats_matrix_run *run, const hats_record *record,
                            const hats_cbor_span_map *envelope) {
    static const struct {
        const char *kind;
        const char *shape;
        hats_rc (*check)(message *m);
    } bodies[] = {
        {"intent.compiled", "bI", check_compiled}, {"intent.accept", "ttY", check_accept},
        {"plan.proposed", "b", check_plan},        {"plan.step", "tttBTI", check_step},
        {"plan.output", "ttubTY", check_step},     {"intent.attest", "tABtT", check_attest},
    };
    message m = {.run = run, .record = record};
    const hats_bytes uri = envelope->at[HATS_ENVELOPE_INTENT].content;
    if (run->intent_uri.size == 0) {
        HATS_TRY(hats_run_keep(run, uri, &run->intent_uri));
    }
    HATS_TRY(expect(&m, "intent", run->intent_uri, uri, "the intent of the run's first message"));
    for (size_t i = 0; i < HATS_COUNT(bodies); i++) {
        if (!hats_bytes_is(envelope->at[HATS_ENVELOPE_KIND].content, bodies[i].kind)) {
            continue;
        }
        if (!hats_cbor_span_read_record(envelope->at[HATS_ENVELOPE_BODY].whole, bodies[i].shape,
                                        &m.body)) {
            hats_error error;
            (void)hats_fail(&error, "it does not have the fields of %s", bodies[i].kind);
            return unreadable(&m, "body", &error);
        }
        const hats_rc rc = bodies[i].check(&m);
        hats_arena_free(&m.arena);
        return rc;
    }
    return HATS_OK;
}
