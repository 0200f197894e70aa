#include "harness.h"

#include "base/hex.h"
#include "base/parallel.h"
#include "bundle/read.h"
#include "crypto/openssl.h"
#include "keys/file.h"

static hats_error error;

static hats_key_file fixture(const char *path) {
    hats_key_file file;
    REQUIRE(hats_key_file_read(hats_test_source(path), &file, &error));
    return file;
}

static bool is_refused(const hats_key_file *file, const char *passphrase, const char *words) {
    hats_secret_key *key = hats_key_file_unlock(file, hats_bytes_of(passphrase), &error);
    hats_secret_key_free(key);
    return key == NULL && !error.is_fault && strstr(error.message, words) != NULL;
}

static void version_1_files_open(void) {
    hats_buffer text = {0};
    hats_public_key expected;
    REQUIRE(hats_file_read(hats_test_source("tests/tools/seal/data/fixture.pub.json"), 1 << 20,
                           &text, &error));
    REQUIRE(hats_public_key_parse(hats_buffer_bytes(&text), &expected, &error));
    hats_buffer_free(&text);
    static const char *const cases[][2] = {
        {"tests/tools/seal/data/fixture.key", ""},
        {"tests/tools/seal/data/fixture.key", "not needed"},
        {"tests/tools/seal/data/encrypted.key", "caf\xc3\xa9 au lait"},
        {"tests/tools/seal/data/encrypted.key", "cafe\xcc\x81 au lait"},
    };
    for (size_t i = 0; i < HATS_COUNT(cases); i++) {
        hats_secret_key *key =
            hats_secret_key_load(hats_test_source(cases[i][0]), hats_bytes_of(cases[i][1]), &error);
        REQUIRE(key != NULL);
        CU_ASSERT(memcmp(hats_secret_key_public(key), &expected, sizeof expected) == 0);
        hats_secret_key_free(key);
    }
}

static void a_spoilt_encrypted_key_does_not_open(void) {
    const char *passphrase = "caf\xc3\xa9 au lait";
    const hats_key_file good = fixture("tests/tools/seal/data/encrypted.key");
    CU_ASSERT(is_refused(&good, "cafe au lait", "wrong passphrase"));
    CU_ASSERT(is_refused(&good, "", "no passphrase"));
    hats_key_file file = good;
    file.secret[40] ^= 1;
    CU_ASSERT(is_refused(&file, passphrase, "wrong passphrase"));
    file = good;
    file.scrypt_n = 1 << 24;
    CU_ASSERT(is_refused(&file, passphrase, "scrypt costs"));
    file = fixture("tests/tools/seal/data/fixture.key");
    file.secret[0] ^= 1;
    CU_ASSERT(is_refused(&file, "", "not the one that its key_id names"));
}

static void every_changed_character_is_noticed(void) {
    hats_buffer text = {0};
    const hats_key_file good = fixture("tests/tools/seal/data/encrypted.key");
    hats_key_file_format(&text, &good);
    REQUIRE(!text.failed);
    hats_key_file file;
    CU_ASSERT(hats_key_file_parse(hats_buffer_bytes(&text), &file, &error));
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t before = text.data[i];
        text.data[i] = before == '2' ? '4' : '2';
        CU_ASSERT_FALSE(hats_key_file_parse(hats_buffer_bytes(&text), &file, &error));
        text.data[i] = before;
        CU_ASSERT(i + 1 == text.size ||
                  !hats_key_file_parse((hats_bytes){text.data, i}, &file, &error));
    }
    hats_buffer_wipe(&text);
}

typedef struct {
    const hats_secret_key *key;
    uint8_t message[70000];
    hats_triple_signature signatures[4];
    bool is_signed[4];
} signing;

static hats_bytes message_of(const signing *job, size_t i) {
    static const size_t sizes[] = {0, 32, 32, sizeof job->message};
    return (hats_bytes){sizes[i] > 0 ? job->message : NULL, sizes[i]};
}

static void sign_one(void *context, size_t i) {
    signing *job = context;
    hats_error own;
    job->is_signed[i] =
        hats_secret_key_sign(job->key, message_of(job, i), &job->signatures[i], &own);
}

static void threads_share_a_new_key(void) {
    static signing job;
    hats_secret_key *key = hats_secret_key_generate(&error);
    const hats_engine engine =
        hats_openssl_has_post_quantum() ? HATS_ENGINE_BOTH : HATS_ENGINE_BUILTIN;
    hats_verifier *verifier = hats_verifier_new(HATS_CPU_PORTABLE, engine, &error);
    REQUIRE(key != NULL && verifier != NULL);
    job.key = key;
    hats_parallel_for(4, 4, sign_one, &job);
    for (hats_family family = 0; family <= HATS_SLH_DSA_128F; family++) {
        for (size_t i = 0; i < 4; i++) {
            REQUIRE(job.is_signed[i]);
            hats_signature_check check = {
                .family = family,
                .key = {hats_secret_key_public(key)->bytes + hats_families[family].key_offset,
                        hats_families[family].key_size},
                .message = message_of(&job, i),
                .signature = hats_triple_signature_part(&job.signatures[i], family)};
            CU_ASSERT(hats_verify_batch(verifier, &check, 1, &error) && check.holds);
        }
        CU_ASSERT_FALSE(hats_bytes_equal(hats_triple_signature_part(&job.signatures[1], family),
                                         hats_triple_signature_part(&job.signatures[2], family)));
    }
    hats_verifier_free(verifier);
    hats_secret_key_free(key);
}

static void a_wrong_signature_is_not_released(void) {
    hats_key_file file = fixture("tests/tools/seal/data/fixture.key");
    file.secret[offsetof(hats_key_material, slh_dsa)] ^= 1; /* leaves the public key as it is */
    hats_secret_key *key = hats_key_file_unlock(&file, hats_bytes_of(""), &error);
    REQUIRE(key != NULL);
    static hats_triple_signature signature;
    CU_ASSERT_FALSE(hats_secret_key_sign(key, hats_bytes_of("x"), &signature, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "does not verify"));
    CU_ASSERT(signature.falcon_size == 0 && hats_load_le(signature.slh_dsa, 8) == 0);
    hats_secret_key_free(key);
}

TEST_MAIN(TEST(version_1_files_open), TEST(a_spoilt_encrypted_key_does_not_open),
          TEST(every_changed_character_is_noticed), TEST(threads_share_a_new_key),
          TEST(a_wrong_signature_is_not_released))
