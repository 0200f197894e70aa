#include "log/seed.h"

#include "base/hex.h"
#include "log/reader.h"
#include "json/pointer.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <unistd.h>

enum {
    MAX_FILE_SIZE = 4096,
    CHECK_SIZE = 8,
};

enum {
    VERSION,
    BUNDLE_ID,
    SEED,
    CHECK,
    MEMBER_COUNT
};

/* Tells a damaged file from a changed log: either would make every digest differ. */
static void make_check(const uint8_t *seed, const uint8_t *bundle_id, uint8_t check[CHECK_SIZE]) {
    uint8_t hash[HATS_HASH_SIZE];
    hats_keccak sponge;
    hats_sha3_256_init(&sponge);
    hats_keccak_absorb(&sponge, "HATSSEED", 8);
    hats_keccak_absorb(&sponge, bundle_id, HATS_UUID_SIZE);
    hats_keccak_absorb(&sponge, seed, HATS_LOG_SEED_SIZE);
    hats_sha3_256_final(&sponge, hash);
    OPENSSL_cleanse(&sponge, sizeof sponge);
    memcpy(check, hash, CHECK_SIZE);
}

void hats_log_seed_format(hats_buffer *out, const uint8_t seed[HATS_LOG_SEED_SIZE],
                          const uint8_t bundle_id[HATS_UUID_SIZE]) {
    uint8_t check[CHECK_SIZE];
    make_check(seed, bundle_id, check);
    hats_buffer_printf(out, "{\n  \"hats_salt_seed\": 1,\n  \"bundle_id\": \"%s\",\n  \"seed\": \"",
                       hats_uuid_format(bundle_id).text);
    hats_hex_append(out, seed, HATS_LOG_SEED_SIZE);
    hats_buffer_append_text(out, "\",\n  \"check\": \"");
    hats_hex_append(out, check, CHECK_SIZE);
    hats_buffer_append_text(out, "\"\n}\n");
}

static bool take_members(const hats_pointer_value *members, const char *name, hats_log_seed *seed,
                         hats_error *error) {
    if (members[VERSION].outcome != HATS_POINTER_FOUND) {
        return hats_fail(error,
                         "%s: this is not a seed file; give the one that `hats seal --salted` "
                         "wrote beside the bundle",
                         name);
    }
    if (!hats_bytes_is(members[VERSION].text, "1")) {
        return hats_fail(error, "%s: this release reads seed files of version 1 only; upgrade hats",
                         name);
    }
    uint8_t stated[CHECK_SIZE];
    uint8_t check[CHECK_SIZE];
    if (hats_uuid_parse(members[BUNDLE_ID].text, seed->bundle_id) &&
        hats_hex_decode(members[SEED].text, seed->bytes, HATS_LOG_SEED_SIZE) &&
        hats_hex_decode(members[CHECK].text, stated, CHECK_SIZE)) {
        make_check(seed->bytes, seed->bundle_id, check);
        seed->names_bundle = true;
        if (memcmp(stated, check, CHECK_SIZE) == 0) {
            return true;
        }
    }
    return hats_fail(error, "%s: the seed file is damaged; restore it from a copy", name);
}

static bool parse_json(hats_bytes text, const char *name, hats_log_seed *seed, hats_error *error) {
    static const char *const names[MEMBER_COUNT] = {"hats_salt_seed", "bundle_id", "seed", "check"};
    hats_pointer_step steps[MEMBER_COUNT];
    hats_pointer pointers[MEMBER_COUNT];
    for (size_t i = 0; i < MEMBER_COUNT; i++) {
        steps[i] = (hats_pointer_step){hats_bytes_of(names[i]), UINT64_MAX};
        pointers[i] = (hats_pointer){&steps[i], 1};
    }
    hats_pointer_finder *finder = hats_pointer_finder_new(pointers, MEMBER_COUNT);
    if (finder == NULL) {
        return hats_out_of_memory(error);
    }
    const hats_pointer_value *members = hats_pointer_find(finder, text, error);
    const bool ok = members != NULL && take_members(members, name, seed, error);
    hats_pointer_finder_free(finder);
    return ok;
}

/* Every spelling of a seed is ASCII, so this is all that a byte order mark or UTF-16 needs. */
static hats_bytes printable_part(uint8_t *text, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] > ' ' && text[i] < 0x80) {
            text[kept++] = text[i];
        }
    }
    return (hats_bytes){text, kept};
}

static bool parse(uint8_t *file, size_t size, const char *name, hats_log_seed *seed,
                  hats_error *error) {
    if (size == HATS_LOG_SEED_SIZE) {
        memcpy(seed->bytes, file, size);
        return true;
    }
    const hats_bytes text = printable_part(file, size < MAX_FILE_SIZE ? size : 0);
    return hats_hex_decode(text, seed->bytes, HATS_LOG_SEED_SIZE) ||
           parse_json(text, name, seed, error);
}

bool hats_log_seed_read(hats_source source, const char *name, hats_log_seed *seed,
                        hats_error *error) {
    *seed = (hats_log_seed){0};
    uint8_t file[MAX_FILE_SIZE];
    size_t size = 0;
    const bool ok = source.read(source.context, file, sizeof file, &size, error) &&
                    parse(file, size, name, seed, error);
    OPENSSL_cleanse(file, sizeof file);
    return ok;
}

bool hats_log_seed_fits(const hats_log_seed *seed, const uint8_t bundle_id[HATS_UUID_SIZE]) {
    return !seed->names_bundle || memcmp(seed->bundle_id, bundle_id, HATS_UUID_SIZE) == 0;
}

bool hats_log_seed_load(const char *path, const uint8_t bundle_id[HATS_UUID_SIZE],
                        hats_log_seed *seed, hats_error *error) {
    hats_log_file file = {open(path, O_RDONLY | O_CLOEXEC), path};
    if (file.fd < 0) {
        return hats_fail(error,
                         "%s: %s; the bundle is salted, so its seed is needed: name it with "
                         "--salt-seed",
                         path, strerror(errno));
    }
    const bool ok = hats_log_seed_read(hats_log_source(&file), path, seed, error);
    (void)close(file.fd);
    if (ok && !hats_log_seed_fits(seed, bundle_id)) {
        return hats_fail(error, "%s: this is the seed of bundle %s, not of bundle %s", path,
                         hats_uuid_format(seed->bundle_id).text, hats_uuid_format(bundle_id).text);
    }
    return ok;
}
