/* From the JSON form of an envelope back to the CBOR that was signed. */
#include "envelope.h"

#include "base/base64.h"
#include "base/hex.h"
#include "canon/cbor.h"

typedef enum {
    TEXT,
    BYTES,
    UINT,
    INT,
    BOOL,
    TEXTS,
    TEXT_MAP,
    QUESTIONS,
    BODY,
    NOT_SIGNED, /* known, and read elsewhere */
} field_type;

/* A field's key is its place in its list, which ends with a NULL name. */
typedef struct {
    const char *name;
    field_type type;
    bool is_optional;
} field;

#define ALWAYS(name, type) \
    { name, type, false }
#define MAYBE(name, type) \
    { name, type, true }
#define FIELDS(...) ((const field[]){__VA_ARGS__, ALWAYS(NULL, TEXT)})

static const field *const header = FIELDS(
    ALWAYS("schema_version", UINT), ALWAYS("v", TEXT), ALWAYS("kind", TEXT), ALWAYS("id", TEXT),
    ALWAYS("at", TEXT), ALWAYS("from", TEXT), MAYBE("to", TEXT), ALWAYS("intent", TEXT),
    MAYBE("correlation_id", TEXT), MAYBE("causation_id", TEXT), ALWAYS("body", BODY),
    MAYBE("signature", BYTES), MAYBE("self_hash", NOT_SIGNED), MAYBE("body_hex", NOT_SIGNED));

static const field *const question = FIELDS(
    ALWAYS("unknown_id", TEXT), ALWAYS("field", TEXT), ALWAYS("prompt", TEXT), MAYBE("type", TEXT),
    MAYBE("required", BOOL), MAYBE("options", TEXTS), MAYBE("default", TEXT));

static const struct {
    const char *kind;
    const field *fields;
} bodies[] = {
    {"intent.draft",
     FIELDS(ALWAYS("prose", TEXT), MAYBE("slot_values", TEXT_MAP), MAYBE("preferred_skill", TEXT))},
    {"intent.compiled", FIELDS(ALWAYS("intent_json", BYTES), MAYBE("compile_latency_ms", INT))},
    {"intent.clarify", FIELDS(ALWAYS("questions", QUESTIONS))},
    {"intent.answer", FIELDS(ALWAYS("patches", BYTES), ALWAYS("answer_of", TEXT))},
    {"intent.accept", FIELDS(ALWAYS("intent_hash", TEXT), ALWAYS("accepted_at", TEXT),
                             MAYBE("anchor_requested", BOOL))},
    {"plan.proposed", FIELDS(ALWAYS("plan_json", BYTES))},
    {"plan.step", FIELDS(ALWAYS("plan_id", TEXT), ALWAYS("node_id", TEXT), ALWAYS("status", TEXT),
                         MAYBE("result", BYTES), MAYBE("error", TEXT), MAYBE("latency_ms", INT))},
    {"plan.output",
     FIELDS(ALWAYS("plan_id", TEXT), ALWAYS("node_id", TEXT), ALWAYS("sequence", UINT),
            ALWAYS("chunk", BYTES), MAYBE("channel", TEXT), MAYBE("final", BOOL))},
    {"intent.correct", FIELDS(ALWAYS("target", TEXT), ALWAYS("patches", BYTES),
                              MAYBE("reason", TEXT), MAYBE("retry_from", TEXT))},
    {"intent.dispatch", FIELDS(ALWAYS("sub_intent_json", BYTES), MAYBE("scope_uri", TEXT),
                               MAYBE("payment_channel", TEXT))},
    {"intent.attest",
     FIELDS(ALWAYS("outcome", TEXT), MAYBE("cited_uris", TEXTS), MAYBE("evidence_json", BYTES),
            ALWAYS("completed_at", TEXT), MAYBE("anchor_tx", TEXT))},
    {"intent.fail",
     FIELDS(ALWAYS("reason", TEXT), MAYBE("message", TEXT), MAYBE("evidence_json", BYTES),
            ALWAYS("failed_at", TEXT), MAYBE("partial_uris", TEXTS))},
    {"intent.cancel", FIELDS(MAYBE("reason", TEXT), ALWAYS("cancelled_at", TEXT))},
    {"policy.gate",
     FIELDS(ALWAYS("rule_ref", TEXT), MAYBE("plan_id", TEXT), MAYBE("node_id", TEXT),
            ALWAYS("question", TEXT), MAYBE("options", TEXTS), MAYBE("expires_at", TEXT))},
    {"policy.gate.resolve", FIELDS(ALWAYS("gate_of", TEXT), ALWAYS("decision", TEXT),
                                   MAYBE("answer", TEXT), ALWAYS("resolved_at", TEXT))},
};

typedef struct {
    const hats_matrix_json *envelope;
    hats_buffer *out;
    hats_parser_notes *notes;
    hats_error *error;
} encoder;

static const field *fields_of(hats_bytes kind) {
    for (size_t i = 0; i < HATS_COUNT(bodies); i++) {
        if (hats_bytes_is(kind, bodies[i].kind)) {
            return bodies[i].fields;
        }
    }
    return NULL;
}

bool hats_matrix_envelope_kind_is_known(hats_bytes kind) {
    return fields_of(kind) != NULL;
}

static bool is_null(const hats_matrix_json *value) {
    return value == NULL || value->type == HATS_JSON_NULL;
}

static bool need(encoder *e, const hats_matrix_json *value, hats_json_type type, const char *name) {
    return is_null(value) || value->type == type ||
           hats_matrix_json_wrong_type(value, name, hats_json_describe(type), e->error);
}

static bool put_text(encoder *e, const hats_matrix_json *value, const char *name) {
    hats_cbor_sized_text(e->out, is_null(value) ? hats_bytes_of("") : value->text);
    return need(e, value, HATS_JSON_STRING, name);
}

static bool put_bytes(encoder *e, const hats_matrix_json *value, const char *name) {
    hats_buffer bytes = {0};
    const bool ok = need(e, value, HATS_JSON_STRING, name) &&
                    (hats_base64_append_decoded(&bytes, value->text) ||
                     hats_fail_at(e->error, value->line, value->column,
                                  "%s is not padded standard base64", name));
    hats_cbor_bytes(e->out, bytes.data, bytes.size);
    e->out->failed |= bytes.failed;
    hats_buffer_free(&bytes);
    return ok;
}

static bool put_integer(encoder *e, const hats_matrix_json *value, const field *f) {
    bool is_negative = false;
    uint64_t magnitude = 0;
    if (!is_null(value) &&
        (!hats_matrix_json_integer(value, &is_negative, &magnitude) ||
         (f->type == UINT ? is_negative : magnitude > (uint64_t)INT64_MAX + is_negative))) {
        return hats_fail_at(e->error, value->line, value->column, "%s must be %s 64-bit integer",
                            f->name, f->type == UINT ? "an unsigned" : "a");
    }
    if (is_negative && magnitude > 0) {
        hats_cbor_int(e->out, -1 - (int64_t)(magnitude - 1));
    } else {
        hats_cbor_uint(e->out, magnitude);
    }
    return true;
}

static bool put_record(encoder *e, const hats_matrix_json *object, const field *fields,
                       const char *name);

static bool put_array(encoder *e, const hats_matrix_json *array, const field *f) {
    bool ok = need(e, array, HATS_JSON_ARRAY, f->name);
    hats_cbor_array(e->out, array->count);
    for (const hats_matrix_json *item = array->first; ok && item != NULL; item = item->next) {
        ok = f->type == TEXTS ? put_text(e, item, "an element")
                              : put_record(e, item, question, "a question");
    }
    return ok;
}

static int by_encoded_name(const void *left, const void *right) {
    const hats_bytes a = (*(const hats_matrix_json *const *)left)->name;
    const hats_bytes b = (*(const hats_matrix_json *const *)right)->name;
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size) : hats_bytes_compare(a, b);
}

static bool put_text_map(encoder *e, const hats_matrix_json *map, const char *name) {
    const hats_matrix_json **entries = hats_matrix_json_sort(map, e->notes->arena, by_encoded_name);
    if (entries == NULL) {
        return hats_out_of_memory(e->error);
    }
    bool ok = need(e, map, HATS_JSON_OBJECT, name);
    hats_cbor_map(e->out, map->count);
    for (size_t i = 0; ok && i < map->count; i++) {
        hats_cbor_sized_text(e->out, entries[i]->name);
        ok = put_text(e, entries[i], "a map's value");
    }
    return ok;
}

static bool put_body_hex(encoder *e, const hats_matrix_json *hex) {
    const size_t size = hex->text.size / 2;
    uint8_t *bytes = hats_buffer_extend(e->out, size);
    if (bytes == NULL) {
        return hats_out_of_memory(e->error);
    }
    hats_bytes rest = {bytes, size};
    hats_cbor_span item;
    return (hats_hex_decode(hex->text, bytes, size) && hats_cbor_span_take(&rest, &item) &&
            rest.size == 0) ||
           hats_fail_at(e->error, hex->line, hex->column, "body_hex is not one CBOR item in hex");
}

static bool put_body(encoder *e, const hats_matrix_json *body) {
    const field *fields = fields_of(hats_matrix_json_text(e->envelope, "kind"));
    const bool has_hex = hats_matrix_json_text(e->envelope, "body_hex").size > 0;
    if (!has_hex && fields != NULL) {
        return put_record(e, body, fields, "body");
    }
    if (!is_null(body)) {
        hats_parser_notes_add(e->notes, body->line, body->name,
                              has_hex ? "is not what was signed: body_hex is"
                                      : "cannot be encoded for a kind that is unknown");
    }
    if (has_hex) {
        return put_body_hex(e, hats_matrix_json_member(e->envelope, "body_hex"));
    }
    hats_cbor_null(e->out);
    return true;
}

static bool put_field(encoder *e, const hats_matrix_json *value, const field *f) {
    switch (f->type) {
    case TEXT:
        return put_text(e, value, f->name);
    case NOT_SIGNED:
        hats_cbor_null(e->out);
        return need(e, value, HATS_JSON_STRING, f->name);
    case UINT:
    case INT:
        return put_integer(e, value, f);
    case BODY:
        return put_body(e, value);
    default:
        break;
    }
    if (is_null(value)) {
        hats_cbor_null(e->out);
        return true;
    }
    if (f->type == BOOL) {
        hats_cbor_bool(e->out, value->type == HATS_JSON_TRUE);
        return value->type == HATS_JSON_TRUE || value->type == HATS_JSON_FALSE ||
               hats_matrix_json_wrong_type(value, f->name, "true or false", e->error);
    }
    return f->type == BYTES      ? put_bytes(e, value, f->name)
           : f->type == TEXT_MAP ? put_text_map(e, value, f->name)
                                 : put_array(e, value, f);
}

static void note_unknown_members(encoder *e, const hats_matrix_json *object, const field *fields) {
    for (const hats_matrix_json *m = is_null(object) ? NULL : object->first; m != NULL;
         m = m->next) {
        const field *f = fields;
        while (f->name != NULL && !hats_bytes_is(m->name, f->name)) {
            f++;
        }
        if (f->name == NULL) {
            hats_parser_notes_add(e->notes, m->line, m->name,
                                  "is unknown to Matrix, so the signature does not cover it");
        }
    }
}

/* Zero, false, null, and an empty string, array or map: each is one byte. */
static bool is_empty_item(uint8_t first_byte) {
    return (first_byte & 31) == 0 || first_byte == 0xF4 || first_byte == 0xF6;
}

static bool put_record(encoder *e, const hats_matrix_json *object, const field *fields,
                       const char *name) {
    if (!need(e, object, HATS_JSON_OBJECT, name)) {
        return false;
    }
    note_unknown_members(e, object, fields);
    /* A record has fewer than 24 fields, so its head is one byte, which counts them. */
    const size_t head = e->out->size;
    hats_cbor_map(e->out, 0);
    for (size_t key = 0; fields[key].name != NULL; key++) {
        const size_t start = e->out->size;
        hats_cbor_uint(e->out, key);
        if (!put_field(e, hats_matrix_json_member(object, fields[key].name), &fields[key])) {
            return false;
        }
        if (e->out->failed || e->notes->failed) {
            return hats_out_of_memory(e->error);
        }
        if (fields[key].is_optional && is_empty_item(e->out->data[start + 1])) {
            hats_buffer_truncate(e->out, start);
        } else {
            e->out->data[head]++;
        }
    }
    return true;
}

bool hats_matrix_envelope_from_json(const hats_matrix_json *object, hats_buffer *wire,
                                    hats_parser_notes *unsigned_members, hats_error *error) {
    encoder e = {object, wire, unsigned_members, error};
    return put_record(&e, object, header, "the envelope");
}
