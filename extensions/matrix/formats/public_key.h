/* The executor's Ed25519 public key, which the user must supply: an envelope does not hold it. */
#ifndef HATS_MATRIX_FORMATS_PUBLIC_KEY_H
#define HATS_MATRIX_FORMATS_PUBLIC_KEY_H

#include "base/error.h"

typedef struct {
    uint8_t bytes[32];
} hats_ed25519_key;

/* Takes 64 hex digits, base64, a PEM or DER public key, the 32 bytes themselves, or a JSON object
 * with one of the text forms as `public_key`. Messages never quote the file. */
HATS_MUST_USE bool hats_ed25519_key_read(hats_bytes file, hats_ed25519_key *key, hats_error *error);

/* True if `principal` is a user or an agent whose DID ends with the start of this key. */
bool hats_ed25519_key_is_named(const hats_ed25519_key *key, hats_bytes principal);

/* False means that the check could not be made. */
HATS_MUST_USE bool hats_matrix_key_verify(const hats_ed25519_key *key, hats_bytes message,
                                          hats_bytes signature, bool *holds, hats_error *error);

#endif
