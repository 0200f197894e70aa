#include "keys/file.h"

#include "base/hex.h"
#include "base/number.h"
#include "json/reader.h"

#include <openssl/crypto.h>

#define NOT_ENCRYPTED "none"
#define ENCRYPTED "scrypt-aes-256-gcm"

enum {
    MAX_FILE_SIZE = 1024 * 1024,
    ROOM_TO_WRITE = 8 * 1024,
    CHECK_SIZE = 8,
};

typedef enum {
    KIND_VERSION,
    KIND_ENCRYPTION,
    KIND_NUMBER,
    KIND_HEX,
} member_kind;

typedef struct {
    hats_key_file file;
    uint8_t check[CHECK_SIZE];
} contents;

#define STORED(field) offsetof(contents, field), sizeof(((contents *)NULL)->field)

/* In the order written. */
static const struct member {
    const char *name;
    member_kind kind;
    bool only_if_encrypted;
    size_t offset;
    size_t size;
} members[] = {
    {"hats_secret_key", KIND_VERSION, false, 0, 0},
    {"key_id", KIND_HEX, false, STORED(file.key_id)},
    {"encryption", KIND_ENCRYPTION, false, 0, 0},
    {"scrypt_n", KIND_NUMBER, true, STORED(file.scrypt_n)},
    {"scrypt_r", KIND_NUMBER, true, STORED(file.scrypt_r)},
    {"scrypt_p", KIND_NUMBER, true, STORED(file.scrypt_p)},
    {"salt", KIND_HEX, true, STORED(file.salt)},
    {"nonce", KIND_HEX, true, STORED(file.nonce)},
    {"tag", KIND_HEX, true, STORED(file.tag)},
    {"secret", KIND_HEX, false, STORED(file.secret)},
    {"check", KIND_HEX, false, STORED(check)},
};

/* Tells a damaged file from a wrong passphrase. */
static void make_check(const hats_key_file *file, uint8_t check[CHECK_SIZE]) {
    uint8_t costs[12];
    hats_store_le(costs, file->scrypt_n, 4);
    hats_store_le(costs + 4, file->scrypt_r, 4);
    hats_store_le(costs + 8, file->scrypt_p, 4);
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    hats_keccak_absorb(&sponge, "HATSKEY1", 8);
    hats_keccak_absorb(&sponge, file->key_id, sizeof file->key_id);
    hats_keccak_absorb(&sponge, costs, sizeof costs);
    hats_keccak_absorb(&sponge, file->salt, sizeof file->salt);
    hats_keccak_absorb(&sponge, file->nonce, sizeof file->nonce);
    hats_keccak_absorb(&sponge, file->tag, sizeof file->tag);
    hats_keccak_absorb(&sponge, file->secret, sizeof file->secret);
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha3_256_final(&sponge, hash);
    OPENSSL_cleanse(&sponge, sizeof sponge);
    memcpy(check, hash, CHECK_SIZE);
}

static void format_value(hats_buffer *out, const struct member *member, const contents *all) {
    const uint8_t *stored = (const uint8_t *)all + member->offset;
    uint32_t number = 1;
    if (member->kind == KIND_HEX) {
        hats_buffer_append_byte(out, '"');
        hats_hex_append(out, stored, member->size);
        hats_buffer_append_byte(out, '"');
    } else if (member->kind == KIND_ENCRYPTION) {
        hats_buffer_printf(out, "\"%s\"", all->file.is_encrypted ? ENCRYPTED : NOT_ENCRYPTED);
    } else {
        memcpy(&number, stored, member->size);
        hats_buffer_printf(out, "%u", number);
    }
}

void hats_key_file_format(hats_buffer *out, const hats_key_file *file) {
    /* A buffer that grew later would leave a copy behind. */
    if (hats_buffer_extend(out, ROOM_TO_WRITE) == NULL) {
        return;
    }
    hats_buffer_truncate(out, out->size - ROOM_TO_WRITE);
    contents all = {.file = *file};
    make_check(file, all.check);
    for (size_t i = 0; i < HATS_COUNT(members); i++) {
        if (file->is_encrypted || !members[i].only_if_encrypted) {
            hats_buffer_printf(out, "%s\n  \"%s\": ", i == 0 ? "{" : ",", members[i].name);
            format_value(out, &members[i], &all);
        }
    }
    hats_buffer_append_text(out, "\n}\n");
    OPENSSL_cleanse(&all, sizeof all);
}

typedef struct {
    contents all;
    bool is_secret_key;
    bool is_other_version;
    bool is_public_key;
    bool is_well_spelt[HATS_COUNT(members)];
} findings;

static bool parse_number(hats_bytes digits, uint8_t *stored) {
    uint64_t parsed = 0;
    if (!hats_number_parse(digits, 999999999, &parsed)) {
        return false;
    }
    const uint32_t number = (uint32_t)parsed;
    memcpy(stored, &number, sizeof number);
    return true;
}

static bool parse_value(const struct member *member, const hats_json_token *value,
                        findings *found) {
    uint8_t *stored = (uint8_t *)&found->all + member->offset;
    uint32_t version = 0;
    switch (member->kind) {
    case KIND_VERSION:
        found->is_secret_key = true;
        if (value->type != HATS_JSON_NUMBER || !parse_number(value->text, (uint8_t *)&version)) {
            return false;
        }
        found->is_other_version = version != 1;
        return true;
    case KIND_ENCRYPTION:
        found->all.file.is_encrypted = hats_bytes_is(value->text, ENCRYPTED);
        return found->all.file.is_encrypted || hats_bytes_is(value->text, NOT_ENCRYPTED);
    case KIND_NUMBER:
        return value->type == HATS_JSON_NUMBER && parse_number(value->text, stored);
    case KIND_HEX:
        return value->type == HATS_JSON_STRING &&
               hats_hex_decode(value->text, stored, member->size);
    }
    return false;
}

static bool scan_members(hats_json_reader *reader, findings *found, hats_error *error) {
    hats_json_token token;
    if (!hats_json_next(reader, &token, error)) {
        return false;
    }
    if (token.type != HATS_JSON_OBJECT) {
        return true;
    }
    while (hats_json_next(reader, &token, error)) {
        if (token.type == HATS_JSON_OBJECT_END) {
            return hats_json_next(reader, &token, error);
        }
        size_t i = 0;
        while (i < HATS_COUNT(members) && !hats_bytes_is(token.text, members[i].name)) {
            i++;
        }
        found->is_public_key |= hats_bytes_is(token.text, hats_families[0].member);
        if (!hats_json_next(reader, &token, error)) {
            return false;
        }
        if (i < HATS_COUNT(members)) {
            found->is_well_spelt[i] = parse_value(&members[i], &token, found);
        }
        if (!hats_json_skip(reader, &token, error)) {
            return false;
        }
    }
    return false;
}

static bool check_kind(const findings *found, hats_error *error) {
    if (!found->is_secret_key) {
        return hats_fail(error, "this is %s; give the NAME.key that `hats keygen NAME` wrote",
                         found->is_public_key ? "a public key, and signing needs the secret key"
                                              : "not a hats secret key file");
    }
    return !found->is_other_version ||
           hats_fail(error, "this release reads secret key files of version 1 only; upgrade hats");
}

static bool check_whole(const findings *found, bool is_json, hats_error *error) {
    if (!is_json) {
        const uint64_t line = error->line;
        return hats_fail_at(error, line, 0,
                            "the secret key file is damaged: it is not well-formed JSON; restore "
                            "it from a copy");
    }
    for (size_t i = 0; i < HATS_COUNT(members); i++) {
        if (!found->is_well_spelt[i] &&
            (found->all.file.is_encrypted || !members[i].only_if_encrypted)) {
            return hats_fail(error,
                             "the secret key file is damaged: \"%s\" is missing or misspelt; "
                             "restore it from a copy",
                             members[i].name);
        }
    }
    uint8_t check[CHECK_SIZE];
    make_check(&found->all.file, check);
    return memcmp(check, found->all.check, CHECK_SIZE) == 0 ||
           hats_fail(error, "the secret key file is damaged: its checksum is wrong; restore it "
                            "from a copy");
}

bool hats_key_file_parse(hats_bytes text, hats_key_file *file, hats_error *error) {
    hats_json_reader *reader = hats_json_new(&(hats_json_options){0});
    if (reader == NULL) {
        return hats_out_of_memory(error);
    }
    hats_json_start_bytes(reader, text);
    findings found = {0};
    const bool is_json = scan_members(reader, &found, error);
    hats_json_free(reader);
    const bool ok = (is_json || !error->is_fault) && check_kind(&found, error) &&
                    check_whole(&found, is_json, error);
    if (ok) {
        *file = found.all.file;
    }
    OPENSSL_cleanse(&found, sizeof found);
    return ok;
}

bool hats_key_file_read(const char *path, hats_key_file *file, hats_error *error) {
    hats_buffer text = {0};
    bool ok = hats_file_read(path, MAX_FILE_SIZE, &text, error);
    if (ok && !hats_key_file_parse(hats_buffer_bytes(&text), file, error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_wipe(&text);
    return ok;
}

void hats_key_file_wipe(hats_key_file *file) {
    OPENSSL_cleanse(file, sizeof *file);
}

void hats_buffer_wipe(hats_buffer *buffer) {
    if (buffer->data != NULL) {
        OPENSSL_cleanse(buffer->data, buffer->size);
    }
    hats_buffer_free(buffer);
}

hats_secret_key *hats_secret_key_load(const char *path, hats_bytes passphrase, hats_error *error) {
    hats_key_file file;
    if (!hats_key_file_read(path, &file, error)) {
        return NULL;
    }
    hats_secret_key *key = hats_key_file_unlock(&file, passphrase, error);
    if (key == NULL) {
        hats_error_in_file(error, path);
    }
    hats_key_file_wipe(&file);
    return key;
}

bool hats_secret_key_save(const hats_secret_key *key, const char *path, hats_bytes passphrase,
                          hats_overwrite overwrite, hats_error *error) {
    hats_key_file file;
    hats_buffer text = {0};
    bool ok = hats_key_file_lock(key, passphrase, &file, error);
    if (ok) {
        hats_key_file_format(&text, &file);
        ok = text.failed ? hats_out_of_memory(error)
                         : hats_file_write(path, hats_buffer_bytes(&text), 0600, overwrite, error);
    }
    hats_key_file_wipe(&file);
    hats_buffer_wipe(&text);
    return ok;
}
