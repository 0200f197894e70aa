#include "checkpoint.h"

#include "base/base64.h"
#include "base/number.h"
#include "base/take.h"
#include "note/checkpoint.h"
#include "note/signature.h"

#define STATE_START "hats-state "

bool hats_checkpoint_origin_is_valid(hats_bytes origin) {
    for (size_t i = 0; i < origin.size; i++) {
        if (origin.data[i] <= ' ' || origin.data[i] > '~' || origin.data[i] == '+') {
            return false;
        }
    }
    return origin.size > 0 && origin.size <= UINT8_MAX;
}

static void append_hash(hats_buffer *out, const uint8_t hash[HATS_HASH_SIZE], char after) {
    hats_base64_append(out, (hats_bytes){hash, HATS_HASH_SIZE});
    hats_buffer_append_byte(out, (uint8_t)after);
}

bool hats_checkpoint_write(const hats_checkpoint *checkpoint, const hats_ed25519_key *key,
                           hats_buffer *out, hats_error *error) {
    const size_t start = out->size;
    hats_note_checkpoint plain = {.origin = checkpoint->origin, .size = checkpoint->roots.entries};
    memcpy(plain.root, checkpoint->roots.log, sizeof plain.root);
    hats_note_checkpoint_append(out, &plain);
    if (checkpoint->has_state) {
        hats_buffer_append_text(out, STATE_START);
        append_hash(out, checkpoint->roots.heads, ' ');
        append_hash(out, checkpoint->roots.edges, '\n');
    }
    hats_buffer_append_byte(out, '\n');
    if (out->failed) {
        return hats_out_of_memory(error);
    }
    hats_note_key named;
    return hats_note_key_make(plain.origin, HATS_NOTE_LOG_KEY, key->public_key, &named, error) &&
           hats_note_sign(out, (hats_bytes){out->data + start, out->size - start - 1}, &named, key,
                          0, error);
}

static bool take_hash(hats_bytes *cursor, char mark, uint8_t hash[HATS_HASH_SIZE]) {
    hats_bytes digits;
    return hats_take_until(cursor, mark, &digits) &&
           hats_base64_decode(digits, hash, HATS_HASH_SIZE);
}

static bool take_size(hats_bytes *cursor, uint64_t *size) {
    hats_bytes digits;
    return hats_take_until(cursor, '\n', &digits) && digits.size <= 18 &&
           !hats_bytes_start_with(digits, "0") && hats_number_parse(digits, UINT64_MAX, size);
}

/* Unlike hats_note_take_line, this takes any name and any digits, as release 1.0 did. */
static bool take_signature(hats_bytes *cursor, hats_bytes *name, hats_bytes *digits) {
    hats_bytes line;
    if (!hats_take_until(cursor, '\n', &line) || !hats_take_prefix(&line, HATS_NOTE_LINE_START) ||
        !hats_take_until(&line, ' ', name)) {
        return false;
    }
    *digits = line;
    return true;
}

static bool refuse_line(hats_error *error, uint64_t line, const char *expected) {
    return hats_fail_at(error, line, 0, "not a checkpoint: this line should be %s", expected);
}

static bool read_signatures(hats_bytes rest, uint64_t first_line, hats_error *error) {
    for (uint64_t count = 0; count == 0 || rest.size > 0; count++) {
        hats_bytes name, digits;
        if (count == HATS_NOTE_MAX_LINES) {
            return hats_fail(error, "a checkpoint may have %d signatures at most",
                             HATS_NOTE_MAX_LINES);
        }
        if (!take_signature(&rest, &name, &digits)) {
            return refuse_line(error, first_line + count,
                               "a signature, which starts with an em dash in UTF-8");
        }
    }
    return true;
}

bool hats_checkpoint_read(hats_bytes text, hats_checkpoint *checkpoint, hats_error *error) {
    *checkpoint = (hats_checkpoint){0};
    hats_journal_roots *roots = &checkpoint->roots;
    hats_bytes rest = text;
    if (!hats_take_until(&rest, '\n', &checkpoint->origin) ||
        !hats_checkpoint_origin_is_valid(checkpoint->origin)) {
        return refuse_line(error, 1, "a journal's origin");
    }
    if (!take_size(&rest, &roots->entries)) {
        return refuse_line(error, 2, "the number of entries");
    }
    if (!take_hash(&rest, '\n', roots->log)) {
        return refuse_line(error, 3, "a root in base64");
    }
    checkpoint->has_state = hats_take_prefix(&rest, STATE_START);
    if (checkpoint->has_state &&
        !(take_hash(&rest, ' ', roots->heads) && take_hash(&rest, '\n', roots->edges))) {
        return refuse_line(error, 4, STATE_START "and two roots in base64");
    }
    hats_journal_roots_bind(roots);
    const uint64_t line = checkpoint->has_state ? 5 : 4;
    checkpoint->body = (hats_bytes){text.data, text.size - rest.size};
    if (!hats_take_prefix(&rest, "\n")) {
        return refuse_line(error, line, "empty");
    }
    checkpoint->signatures = rest;
    return read_signatures(rest, line + 1, error);
}

bool hats_checkpoint_verify(const hats_checkpoint *checkpoint, const hats_ed25519_key *key,
                            hats_error *error) {
    hats_note_key named;
    if (!hats_note_key_make(checkpoint->origin, HATS_NOTE_LOG_KEY, key->public_key, &named,
                            error)) {
        return false;
    }
    bool is_signed = false;
    hats_bytes rest = checkpoint->signatures;
    for (hats_bytes name, digits; take_signature(&rest, &name, &digits);) {
        uint8_t signature[HATS_NOTE_ID_SIZE + HATS_ED25519_SIGNATURE_SIZE];
        if (!hats_bytes_equal(name, checkpoint->origin) ||
            !hats_base64_decode(digits, signature, sizeof signature) ||
            memcmp(signature, named.id, sizeof named.id) != 0) {
            continue;
        }
        if (!hats_ed25519_verify(key, checkpoint->body, signature + HATS_NOTE_ID_SIZE, error)) {
            return !error->is_fault && hats_fail(error, "the checkpoint's signature is wrong");
        }
        is_signed = true;
    }
    return is_signed || hats_fail(error, "the checkpoint has no signature by this journal's key");
}

void hats_verifier_key_append(hats_buffer *out, hats_bytes origin, const hats_ed25519_key *key) {
    hats_note_key named;
    hats_error error;
    if (hats_note_key_make(origin, HATS_NOTE_LOG_KEY, key->public_key, &named, &error)) {
        hats_note_key_append(out, &named);
    } else {
        out->failed = true;
    }
}

static bool key_of_pem(hats_ed25519_key *key, const char *text, hats_error *error) {
    uint8_t raw[HATS_ED25519_KEY_SIZE];
    if (strstr(text, "PRIVATE KEY-----") != NULL) {
        return hats_fail(error, "this is a secret key; give the public one, journal.pub.pem");
    }
    if (!hats_ed25519_parse_public_pem(text, raw)) {
        return hats_fail(error, "not an Ed25519 public key; give the journal's journal.pub.pem, or "
                                "the verifier key that `hats journal root` prints");
    }
    return hats_ed25519_of_public(key, raw, error);
}

bool hats_verifier_key_read(const char *text, hats_ed25519_key *key, hats_error *error) {
    text += strspn(text, " \t\n");
    const hats_bytes word = {(const uint8_t *)text, strcspn(text, " \t\n")};
    hats_bytes rest = word;
    const char *after = text + rest.size;
    hats_bytes origin, digits;
    if (after[strspn(after, " \t\n")] != '\0' || !hats_take_until(&rest, '+', &origin) ||
        !hats_take_until(&rest, '+', &digits)) {
        return key_of_pem(key, text, error);
    }
    hats_note_key named;
    return hats_note_key_parse(word, HATS_NOTE_LOG_KEY, &named, error) &&
           hats_ed25519_of_public(key, named.public_key, error);
}
