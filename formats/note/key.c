#include "note/key.h"

#include "base/base64.h"
#include "base/escape.h"
#include "base/hex.h"
#include "base/take.h"
#include "base/utf16.h"
#include "crypto/hash.h"

bool hats_note_key_make(hats_bytes name, hats_note_key_type type,
                        const uint8_t public_key[HATS_ED25519_KEY_SIZE], hats_note_key *key,
                        hats_error *error) {
    if (!hats_note_name_is_valid(name) || name.size > HATS_NOTE_MAX_NAME) {
        return hats_fail(error,
                         "\"%s\" cannot name a key: use 1 to %d bytes, with no space and no plus",
                         hats_excerpt(name).text, HATS_NOTE_MAX_NAME);
    }
    *key = (hats_note_key){.type = type};
    memcpy(key->name, name.data, name.size);
    memcpy(key->public_key, public_key, sizeof key->public_key);

    const uint8_t between[] = {'\n', (uint8_t)type};
    hats_sha256_state state;
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256_init(&state);
    hats_sha256_update(&state, name.data, name.size);
    hats_sha256_update(&state, between, sizeof between);
    hats_sha256_update(&state, public_key, HATS_ED25519_KEY_SIZE);
    hats_sha256_final(&state, hash);
    memcpy(key->id, hash, sizeof key->id);
    return true;
}

static hats_bytes trimmed(hats_bytes text) {
    (void)hats_take_byte_order_mark(&text);
    while (hats_take_one_of(&text, " \t\r\n") != 0) {
    }
    while (text.size > 0 && text.data[text.size - 1] <= ' ') {
        text.size--;
    }
    return text;
}

static bool check_type(uint8_t found, hats_note_key_type wanted, hats_error *error) {
    if (found == wanted) {
        return true;
    }
    if (found == HATS_NOTE_LOG_KEY) {
        return hats_fail(
            error, "this is a log's key; give the witness's, which \"hats witness init\" prints");
    }
    if (found == HATS_NOTE_WITNESS_KEY) {
        return hats_fail(
            error, "this is a witness's key; give the log's, which \"hats trail info\" shows");
    }
    return hats_fail(error, "this key is of type 0x%02x; give an Ed25519 key, of type 0x%02x",
                     found, (uint8_t)wanted);
}

bool hats_note_key_parse(hats_bytes text, hats_note_key_type type, hats_note_key *key,
                         hats_error *error) {
    hats_bytes rest = trimmed(text);
    hats_bytes name, digits;
    uint8_t stated[HATS_NOTE_ID_SIZE], typed[1 + HATS_ED25519_KEY_SIZE];
    if (!hats_take_until(&rest, '+', &name) || !hats_take_until(&rest, '+', &digits) ||
        !hats_hex_decode(digits, stated, sizeof stated) || rest.size < 4 ||
        !hats_base64_decode((hats_bytes){rest.data, 4}, typed, 3)) {
        return hats_fail(error, "not a verifier key of the form NAME+ID+KEY; give the key itself, "
                                "and not the name of a file");
    }
    if (!check_type(typed[0], type, error)) {
        return false;
    }
    if (!hats_base64_decode(rest, typed, sizeof typed)) {
        return hats_fail(error, "the verifier key is cut short or too long; copy it again");
    }
    return hats_note_key_make(name, type, typed + 1, key, error) &&
           (memcmp(stated, key->id, sizeof stated) == 0 ||
            hats_fail(error, "the verifier key does not match its own id; copy it again"));
}

void hats_note_key_append(hats_buffer *out, const hats_note_key *key) {
    uint8_t typed[1 + HATS_ED25519_KEY_SIZE] = {(uint8_t)key->type};
    memcpy(typed + 1, key->public_key, sizeof key->public_key);
    hats_buffer_printf(out, "%s+", key->name);
    hats_hex_append(out, key->id, sizeof key->id);
    hats_buffer_append_byte(out, '+');
    hats_base64_append(out, (hats_bytes){typed, sizeof typed});
}

bool hats_note_line_is_of(const hats_note_line *line, const hats_note_key *key) {
    return hats_bytes_is(line->name, key->name) && memcmp(line->id, key->id, sizeof key->id) == 0;
}
