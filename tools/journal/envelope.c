#include "envelope.h"

#include "canon/cbor.h"
#include "shape.h"

/* Tag 18, an array of four, the protected header {1: -8} as bytes, and no other header. */
static const uint8_t start[] = {0xd2, 0x84, 0x43, 0xa1, 0x01, 0x27, 0xa0};
static const uint8_t protected_header[] = {0xa1, 0x01, 0x27};

const hats_bytes hats_journal_envelope_start = {start, sizeof start};

void hats_journal_envelope_message(hats_bytes payload, hats_buffer *out) {
    hats_cbor_array(out, 4);
    hats_cbor_text(out, "Signature1");
    hats_cbor_bytes(out, protected_header, sizeof protected_header);
    hats_cbor_bytes(out, protected_header, 0); /* no external data */
    hats_cbor_bytes(out, payload.data, payload.size);
}

bool hats_journal_envelope_seal(const hats_ed25519_key *key, hats_bytes payload, hats_buffer *out,
                                hats_error *error) {
    hats_buffer message = {0};
    uint8_t signature[HATS_ED25519_SIGNATURE_SIZE];
    hats_journal_envelope_message(payload, &message);
    const bool ok = (!message.failed || hats_out_of_memory(error)) &&
                    hats_ed25519_sign(key, hats_buffer_bytes(&message), signature, error);
    hats_buffer_free(&message);
    if (!ok) {
        return false;
    }
    hats_buffer_append(out, start, sizeof start);
    hats_cbor_bytes(out, payload.data, payload.size);
    hats_cbor_bytes(out, signature, sizeof signature);
    return !out->failed || hats_out_of_memory(error);
}

bool hats_journal_envelope_read(hats_bytes input, hats_journal_envelope *envelope,
                                hats_error *error) {
    hats_bytes head, signature;
    if (!hats_take(&input, sizeof start, &head) ||
        !hats_bytes_equal(head, hats_journal_envelope_start) ||
        !hats_shape_take_bytes(&input, &envelope->payload) ||
        !hats_shape_take_bytes(&input, &signature) ||
        signature.size != HATS_ED25519_SIGNATURE_SIZE || input.size != 0) {
        return hats_fail(error, "it is not a COSE_Sign1 envelope in the format's one encoding");
    }
    envelope->signature = signature.data;
    return true;
}

bool hats_journal_envelope_verify(const hats_ed25519_key *key, hats_bytes input,
                                  hats_error *error) {
    hats_journal_envelope envelope;
    if (!hats_journal_envelope_read(input, &envelope, error)) {
        return false;
    }
    hats_buffer message = {0};
    hats_journal_envelope_message(envelope.payload, &message);
    const bool ok =
        (!message.failed || hats_out_of_memory(error)) &&
        hats_ed25519_verify(key, hats_buffer_bytes(&message), envelope.signature, error);
    hats_buffer_free(&message);
    return ok;
}
