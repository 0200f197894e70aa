#include "note/signature.h"

#include "base/base64.h"

#include <inttypes.h>

enum {
    TIME_SIZE = 8,
    FIELD_MOST = HATS_NOTE_ID_SIZE + TIME_SIZE + HATS_ED25519_SIGNATURE_SIZE,
};

/* A line's base64 stands for the key's id, a time of this size, and the signature. */
static size_t time_size(const hats_note_key *key) {
    return key->type == HATS_NOTE_WITNESS_KEY ? TIME_SIZE : 0;
}

static bool make_message(hats_buffer *message, const hats_note_key *key, uint64_t time,
                         hats_bytes text, hats_error *error) {
    if (key->type == HATS_NOTE_WITNESS_KEY) {
        hats_buffer_printf(message, "cosignature/v1\ntime %" PRIu64 "\n", time);
    }
    hats_buffer_append(message, text.data, text.size);
    return !message->failed || hats_out_of_memory(error);
}

/* False with an error that is no fault if the line does not hold. */
static bool check_line(hats_bytes text, const hats_note_line *line, const hats_note_key *key,
                       uint64_t *time, hats_error *error) {
    uint8_t field[FIELD_MOST];
    const size_t start = HATS_NOTE_ID_SIZE + time_size(key);
    if (!hats_base64_decode(line->base64, field, start + HATS_ED25519_SIGNATURE_SIZE)) {
        return hats_fail(error, "the signature has the wrong length");
    }
    *time = hats_load_be(field + HATS_NOTE_ID_SIZE, time_size(key));
    if (*time > INT64_MAX) {
        return hats_fail(error, "the time is out of range");
    }
    hats_buffer message = {0};
    hats_ed25519_key checker = {0};
    const bool holds =
        make_message(&message, key, *time, text, error) &&
        hats_ed25519_of_public(&checker, key->public_key, error) &&
        hats_ed25519_verify(&checker, hats_buffer_bytes(&message), field + start, error);
    hats_ed25519_free(&checker);
    hats_buffer_free(&message);
    return holds;
}

bool hats_note_verify(const hats_signed_note *note, const hats_note_key *key,
                      hats_note_signature *signature, hats_error *error) {
    *signature = (hats_note_signature){.verdict = HATS_NOTE_UNSIGNED};
    hats_bytes rest = note->lines;
    for (hats_note_line line; hats_note_take_line(&rest, &line);) {
        uint64_t time = 0;
        if (!hats_note_line_is_of(&line, key)) {
            continue;
        }
        if (!check_line(note->text, &line, key, &time, error)) {
            *signature = (hats_note_signature){.verdict = HATS_NOTE_INVALID};
            return !error->is_fault;
        }
        if (signature->verdict == HATS_NOTE_UNSIGNED || time < signature->time) {
            *signature = (hats_note_signature){HATS_NOTE_VALID, time, line.whole};
        }
    }
    return true;
}

bool hats_note_sign(hats_buffer *out, hats_bytes text, const hats_note_key *key,
                    const hats_ed25519_key *secret, uint64_t time, hats_error *error) {
    uint8_t field[FIELD_MOST];
    const size_t start = HATS_NOTE_ID_SIZE + time_size(key);
    memcpy(field, key->id, HATS_NOTE_ID_SIZE);
    hats_store_be(field + HATS_NOTE_ID_SIZE, time, time_size(key));
    hats_buffer message = {0};
    const bool is_signed =
        make_message(&message, key, time, text, error) &&
        hats_ed25519_sign(secret, hats_buffer_bytes(&message), field + start, error);
    hats_buffer_free(&message);
    if (!is_signed) {
        return false;
    }
    hats_buffer_printf(out, HATS_NOTE_LINE_START "%s ", key->name);
    hats_base64_append(out, (hats_bytes){field, start + HATS_ED25519_SIGNATURE_SIZE});
    hats_buffer_append_byte(out, '\n');
    return !out->failed || hats_out_of_memory(error);
}

bool hats_note_checkpoint_sign(hats_buffer *out, const hats_note_checkpoint *checkpoint,
                               const hats_note_key *key, const hats_ed25519_key *secret,
                               hats_error *error) {
    const size_t start = out->size;
    hats_note_checkpoint_append(out, checkpoint);
    hats_buffer_append_byte(out, '\n');
    return (!out->failed || hats_out_of_memory(error)) &&
           hats_note_sign(out, (hats_bytes){out->data + start, out->size - start - 1}, key, secret,
                          0, error);
}
