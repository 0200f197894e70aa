/* Key files: see docs/reference/keys.md. No message quotes a secret key file. */
#ifndef HATS_KEYS_FILE_H
#define HATS_KEYS_FILE_H

#include "base/file.h"
#include "keys/keys.h"

/* A secret key file as stored. It may hold the key in the clear, so wipe it. */
typedef struct {
    uint8_t key_id[HATS_HASH_SIZE];
    bool is_encrypted;
    uint32_t scrypt_n; /* from here to `tag`: zeros unless it is encrypted */
    uint32_t scrypt_r;
    uint32_t scrypt_p;
    uint8_t salt[16];
    uint8_t nonce[12];
    uint8_t tag[16];
    uint8_t secret[sizeof(hats_key_material)];
} hats_key_file;

/* A public key, or anything else that is not a secret key file, is refused by name. Errors of the
 * first have no file name; those of the second have. */
HATS_MUST_USE bool hats_key_file_parse(hats_bytes text, hats_key_file *file, hats_error *error);
HATS_MUST_USE bool hats_key_file_read(const char *path, hats_key_file *file, hats_error *error);
void hats_key_file_wipe(hats_key_file *file);

/* Appends the text of the file. Release `out` with hats_buffer_wipe. */
void hats_key_file_format(hats_buffer *out, const hats_key_file *file);

/* Between a key and its stored form. An empty passphrase means no encryption, and one that is not
 * needed is ignored. Errors have no file name. */
HATS_MUST_USE bool hats_key_file_lock(const hats_secret_key *key, hats_bytes passphrase,
                                      hats_key_file *file, hats_error *error);
HATS_MUST_USE hats_secret_key *hats_key_file_unlock(const hats_key_file *file,
                                                    hats_bytes passphrase, hats_error *error);

/* Read and unlock; lock, format and write with mode 0600. Errors name the file. */
HATS_MUST_USE hats_secret_key *hats_secret_key_load(const char *path, hats_bytes passphrase,
                                                    hats_error *error);
HATS_MUST_USE bool hats_secret_key_save(const hats_secret_key *key, const char *path,
                                        hats_bytes passphrase, hats_overwrite overwrite,
                                        hats_error *error);

/* Append a triple as a JSON object whose closing brace is indented by `indent`, with no line end.
 * At indent 0 and with a line end, the first is a public key file. */
void hats_public_key_format(hats_buffer *out, const hats_public_key *key, int32_t indent);
void hats_triple_format(hats_buffer *out, const hats_bytes parts[HATS_FAMILY_COUNT],
                        int32_t indent);

/* Overwrites the contents, then frees the buffer. */
void hats_buffer_wipe(hats_buffer *buffer);

#endif
