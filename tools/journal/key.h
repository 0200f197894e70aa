/* A journal's Ed25519 key, through OpenSSL. Threads may share one. */
#ifndef HATS_JOURNAL_KEY_H
#define HATS_JOURNAL_KEY_H

#include "base/buffer.h"
#include "base/error.h"

enum {
    HATS_ED25519_KEY_SIZE = 32,
    HATS_ED25519_SIGNATURE_SIZE = 64,
};

/* Starts as {0}. Call hats_journal_key_free whatever the functions that fill it return. */
typedef struct {
    struct evp_pkey_st *handle;
    uint8_t public_key[HATS_ED25519_KEY_SIZE];
} hats_journal_key;

HATS_MUST_USE bool hats_journal_key_generate(hats_journal_key *key, hats_error *error);
HATS_MUST_USE bool hats_journal_key_of_public(hats_journal_key *key,
                                              const uint8_t public_key[HATS_ED25519_KEY_SIZE],
                                              hats_error *error);
void hats_journal_key_free(hats_journal_key *key);

/* PKCS #8 in PEM. Saving never replaces a file. */
HATS_MUST_USE bool hats_journal_key_load(hats_journal_key *key, const char *path,
                                         hats_error *error);
HATS_MUST_USE bool hats_journal_key_save(const hats_journal_key *key, const char *path,
                                         hats_error *error);

/* The public half, as SubjectPublicKeyInfo in PEM. */
void hats_journal_key_append_pem(const hats_journal_key *key, hats_buffer *out);
HATS_MUST_USE bool hats_journal_key_of_pem(hats_journal_key *key, const char *text,
                                           hats_error *error);

HATS_MUST_USE bool hats_journal_key_sign(const hats_journal_key *key, hats_bytes message,
                                         uint8_t signature[HATS_ED25519_SIGNATURE_SIZE],
                                         hats_error *error);
HATS_MUST_USE bool hats_journal_key_verify(const hats_journal_key *key, hats_bytes message,
                                           const uint8_t signature[HATS_ED25519_SIGNATURE_SIZE],
                                           hats_error *error);

#endif
