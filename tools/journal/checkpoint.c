#include "checkpoint.h"

#include "base/base64.h"
#include "base/hex.h"
#include "base/number.h"

#include <inttypes.h>

#define SIGNATURE_START "\xe2\x80\x94 " /* an em dash and a space */
#define STATE_START "hats-state "

enum {
    KEY_ID_SIZE = 4,
    ALGORITHM_ED25519 = 1,
    SIGNATURES_MOST = 100,
};

bool hats_checkpoint_origin_is_valid(hats_bytes origin) {
    for (size_t i = 0; i < origin.size; i++) {
        if (origin.data[i] <= ' ' || origin.data[i] > '~' || origin.data[i] == '+') {
            return false;
        }
    }
    return origin.size > 0 && origin.size <= UINT8_MAX;
}

static void key_id(hats_bytes origin, const uint8_t *public_key, uint8_t id[KEY_ID_SIZE]) {
    static const uint8_t between[] = {'\n', ALGORITHM_ED25519};
    hats_sha256_state state;
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256_init(&state);
    hats_sha256_update(&state, origin.data, origin.size);
    hats_sha256_update(&state, between, sizeof between);
    hats_sha256_update(&state, public_key, HATS_ED25519_KEY_SIZE);
    hats_sha256_final(&state, hash);
    memcpy(id, hash, KEY_ID_SIZE);
}

static void append_hash(hats_buffer *out, const uint8_t hash[HATS_HASH_SIZE], char after) {
    hats_base64_append(out, (hats_bytes){hash, HATS_HASH_SIZE});
    hats_buffer_append_byte(out, (uint8_t)after);
}

bool hats_checkpoint_write(const hats_checkpoint *checkpoint, const hats_journal_key *key,
                           hats_buffer *out, hats_error *error) {
    const hats_bytes origin = checkpoint->origin;
    const size_t start = out->size;
    hats_buffer_append(out, origin.data, origin.size);
    hats_buffer_printf(out, "\n%" PRIu64 "\n", checkpoint->roots.entries);
    append_hash(out, checkpoint->roots.log, '\n');
    if (checkpoint->has_state) {
        hats_buffer_append_text(out, STATE_START);
        append_hash(out, checkpoint->roots.heads, ' ');
        append_hash(out, checkpoint->roots.edges, '\n');
    }
    if (out->failed) {
        return hats_out_of_memory(error);
    }
    uint8_t signature[KEY_ID_SIZE + HATS_ED25519_SIGNATURE_SIZE];
    key_id(origin, key->public_key, signature);
    if (!hats_journal_key_sign(key, (hats_bytes){out->data + start, out->size - start},
                               signature + KEY_ID_SIZE, error)) {
        return false;
    }
    hats_buffer_printf(out, "\n" SIGNATURE_START "%.*s ", (int)origin.size,
                       (const char *)origin.data);
    hats_base64_append(out, (hats_bytes){signature, sizeof signature});
    hats_buffer_append_byte(out, '\n');
    return !out->failed || hats_out_of_memory(error);
}

/* Takes what stands before the next `mark`, and the mark. */
static bool take_until(hats_bytes *cursor, char mark, hats_bytes *out) {
    const uint8_t *end = cursor->size > 0 ? memchr(cursor->data, mark, cursor->size) : NULL;
    hats_bytes unused;
    return end != NULL && hats_take(cursor, (size_t)(end - cursor->data), out) &&
           hats_take(cursor, 1, &unused);
}

static bool take_prefix(hats_bytes *cursor, const char *prefix) {
    hats_bytes unused;
    return hats_bytes_start_with(*cursor, prefix) && hats_take(cursor, strlen(prefix), &unused);
}

static bool take_hash(hats_bytes *cursor, char mark, uint8_t hash[HATS_HASH_SIZE]) {
    hats_bytes digits;
    return take_until(cursor, mark, &digits) && hats_base64_decode(digits, hash, HATS_HASH_SIZE);
}

static bool take_size(hats_bytes *cursor, uint64_t *size) {
    hats_bytes digits;
    return take_until(cursor, '\n', &digits) && digits.size <= 18 &&
           !hats_bytes_start_with(digits, "0") && hats_number_parse(digits, UINT64_MAX, size);
}

static bool take_signature(hats_bytes *cursor, hats_bytes *name, hats_bytes *digits) {
    hats_bytes line;
    if (!take_until(cursor, '\n', &line) || !take_prefix(&line, SIGNATURE_START) ||
        !take_until(&line, ' ', name)) {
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
        if (count == SIGNATURES_MOST) {
            return hats_fail(error, "a checkpoint may have %d signatures at most", SIGNATURES_MOST);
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
    if (!take_until(&rest, '\n', &checkpoint->origin) ||
        !hats_checkpoint_origin_is_valid(checkpoint->origin)) {
        return refuse_line(error, 1, "a journal's origin");
    }
    if (!take_size(&rest, &roots->entries)) {
        return refuse_line(error, 2, "the number of entries");
    }
    if (!take_hash(&rest, '\n', roots->log)) {
        return refuse_line(error, 3, "a root in base64");
    }
    checkpoint->has_state = take_prefix(&rest, STATE_START);
    if (checkpoint->has_state &&
        !(take_hash(&rest, ' ', roots->heads) && take_hash(&rest, '\n', roots->edges))) {
        return refuse_line(error, 4, STATE_START "and two roots in base64");
    }
    hats_journal_roots_bind(roots);
    const uint64_t line = checkpoint->has_state ? 5 : 4;
    checkpoint->body = (hats_bytes){text.data, text.size - rest.size};
    if (!take_prefix(&rest, "\n")) {
        return refuse_line(error, line, "empty");
    }
    checkpoint->signatures = rest;
    return read_signatures(rest, line + 1, error);
}

bool hats_checkpoint_verify(const hats_checkpoint *checkpoint, const hats_journal_key *key,
                            hats_error *error) {
    uint8_t id[KEY_ID_SIZE];
    key_id(checkpoint->origin, key->public_key, id);
    bool is_signed = false;
    hats_bytes rest = checkpoint->signatures;
    for (hats_bytes name, digits; take_signature(&rest, &name, &digits);) {
        uint8_t signature[KEY_ID_SIZE + HATS_ED25519_SIGNATURE_SIZE];
        if (!hats_bytes_equal(name, checkpoint->origin) ||
            !hats_base64_decode(digits, signature, sizeof signature) ||
            memcmp(signature, id, sizeof id) != 0) {
            continue;
        }
        if (!hats_journal_key_verify(key, checkpoint->body, signature + KEY_ID_SIZE, error)) {
            return !error->is_fault && hats_fail(error, "the checkpoint's signature is wrong");
        }
        is_signed = true;
    }
    return is_signed || hats_fail(error, "the checkpoint has no signature by this journal's key");
}

void hats_verifier_key_append(hats_buffer *out, hats_bytes origin, const hats_journal_key *key) {
    uint8_t id[KEY_ID_SIZE];
    uint8_t typed[1 + HATS_ED25519_KEY_SIZE] = {ALGORITHM_ED25519};
    key_id(origin, key->public_key, id);
    memcpy(typed + 1, key->public_key, HATS_ED25519_KEY_SIZE);
    hats_buffer_append(out, origin.data, origin.size);
    hats_buffer_append_byte(out, '+');
    hats_hex_append(out, id, sizeof id);
    hats_buffer_append_byte(out, '+');
    hats_base64_append(out, (hats_bytes){typed, sizeof typed});
}

bool hats_verifier_key_read(const char *text, hats_journal_key *key, hats_error *error) {
    text += strspn(text, " \t\n");
    hats_bytes rest = {(const uint8_t *)text, strcspn(text, " \t\n")};
    const char *after = text + rest.size;
    hats_bytes origin, digits;
    if (after[strspn(after, " \t\n")] != '\0' || !take_until(&rest, '+', &origin) ||
        !take_until(&rest, '+', &digits)) {
        return hats_journal_key_of_pem(key, text, error);
    }
    uint8_t stated[KEY_ID_SIZE], id[KEY_ID_SIZE], typed[1 + HATS_ED25519_KEY_SIZE];
    if (!hats_hex_decode(digits, stated, sizeof stated) ||
        !hats_base64_decode(rest, typed, sizeof typed) || typed[0] != ALGORITHM_ED25519) {
        return hats_fail(error, "not an Ed25519 verifier key of the form origin+id+key");
    }
    key_id(origin, typed + 1, id);
    if (memcmp(stated, id, sizeof id) != 0) {
        return hats_fail(error, "the verifier key does not match its own id; copy it again");
    }
    return hats_journal_key_of_public(key, typed + 1, error);
}
