/* The wire form of an envelope. */
#include "envelope.h"

#include "base/utf8.h"

/* The size of the shortest head for `number`. */
static size_t head_size(uint64_t number) {
    return number < 24 ? 1 : number >> 8 == 0 ? 2 : number >> 16 == 0 ? 3 : number >> 32 ? 9 : 5;
}

static bool is_optional(size_t key) {
    return key == HATS_ENVELOPE_TO || key == HATS_ENVELOPE_CORRELATION ||
           key == HATS_ENVELOPE_CAUSATION || key == HATS_ENVELOPE_SIGNATURE;
}

static bool is_canonical_field(size_t key, const hats_cbor_span *field) {
    if (field->type == HATS_SPAN_ABSENT) {
        return key >= HATS_ENVELOPE_KEYS || is_optional(key);
    }
    if (key == HATS_ENVELOPE_BODY) {
        return true;
    }
    const hats_cbor_span_type type = key == HATS_ENVELOPE_SCHEMA      ? HATS_SPAN_UINT
                                     : key == HATS_ENVELOPE_SIGNATURE ? HATS_SPAN_BYTES
                                                                      : HATS_SPAN_TEXT;
    return key < HATS_ENVELOPE_KEYS && field->type == type &&
           field->whole.size == head_size(field->number) + field->content.size &&
           (field->number > 0 || !is_optional(key)) &&
           (type != HATS_SPAN_TEXT || hats_utf8_is_valid(field->content));
}

static bool is_canonical(hats_bytes wire, hats_cbor_span_map *envelope) {
    if (!hats_cbor_span_read_map(wire, envelope)) {
        return false;
    }
    size_t shortest = 1;
    for (size_t key = 0; key < HATS_SPAN_KEYS; key++) {
        const hats_cbor_span *field = &envelope->at[key];
        if (!is_canonical_field(key, field)) {
            return false;
        }
        shortest += field->type != HATS_SPAN_ABSENT ? 1 + field->whole.size : 0;
    }
    return shortest == wire.size;
}

bool hats_matrix_envelope_read(hats_bytes wire, hats_cbor_span_map *envelope, hats_error *error) {
    if (is_canonical(wire, envelope)) {
        return true;
    }
    hats_cbor_span item;
    if (!hats_cbor_span_take(&wire, &item)) {
        return hats_fail(error, "the envelope is cut short, or is not CBOR of definite lengths");
    }
    if (wire.size > 0) {
        return hats_fail(error, "bytes follow the envelope, from offset %zu", item.whole.size);
    }
    return hats_fail(error, "the envelope is not in canonical CBOR: a key is missing, unknown, "
                            "repeated or out of order, or a field has the wrong type or a longer "
                            "form than it needs; Matrix writes no such envelope");
}

void hats_matrix_envelope_signed_bytes(const hats_cbor_span_map *envelope, hats_buffer *out) {
    hats_bytes fields[HATS_ENVELOPE_SIGNATURE];
    for (size_t key = 0; key < HATS_COUNT(fields); key++) {
        fields[key] = envelope->at[key].whole;
    }
    hats_cbor_span_write_map(out, fields, HATS_COUNT(fields));
}
