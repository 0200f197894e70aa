/* RFC 3161 time stamps: making a request, and checking a reply offline. Neither the system's
 * certificates, OpenSSL's configuration nor the clock has any part in a verdict. */
#ifndef HATS_STAMP_STAMP_H
#define HATS_STAMP_STAMP_H

#include "base/buffer.h"
#include "base/error.h"
#include "crypto/hash.h"

enum {
    HATS_STAMP_MAX_REPLY = 64 * 1024,
    HATS_STAMP_MAX_PEM = 1024 * 1024,
    HATS_STAMP_NONCE_SIZE = 8
};

/* ---- Asking ---- */

#define HATS_STAMP_REQUEST_TYPE "application/timestamp-query"

typedef struct {
    uint8_t bytes[HATS_STAMP_NONCE_SIZE];
} hats_stamp_nonce;

/* Appends a request, in DER, whose SHA-256 imprint is `digest` itself. Keep the fresh `*nonce` for
 * checking the reply. */
HATS_MUST_USE bool hats_stamp_request(const uint8_t digest[HATS_HASH_SIZE], hats_stamp_nonce *nonce,
                                      hats_buffer *out, hats_error *error);

/* ---- Authorities ---- */

/* The certificates of one PEM file. Each is trusted, whether it is a root, an intermediate or the
 * signer's own. */
typedef struct hats_stamp_authority hats_stamp_authority;

/* NULL on failure. Errors carry no file name: see hats_error_in_file. */
HATS_MUST_USE hats_stamp_authority *hats_stamp_authority_parse(hats_bytes pem, hats_error *error);

/* Accepts NULL. */
void hats_stamp_authority_free(hats_stamp_authority *authority);

/* ---- Checking ---- */

typedef struct {
    hats_bytes digest;             /* what the imprint must be: 32 bytes for SHA-256, 48 or 64 */
    const hats_stamp_nonce *nonce; /* of the request, for a client; NULL for a verifier */
    hats_stamp_authority *const *authorities;
    size_t authority_count;
} hats_stamp_expectation;

typedef enum {
    HATS_STAMP_INVALID,   /* it is malformed or about something else, or its signature is wrong */
    HATS_STAMP_UNTRUSTED, /* nothing shows it to be false, but none of the authorities backs it */
    HATS_STAMP_VALID,
} hats_stamp_verdict;

typedef struct {
    hats_stamp_verdict verdict;
    char why[256]; /* unless it is valid: a phrase such as "its signature does not hold" */

    /* The rest are set only if it is valid. Times are in milliseconds. */
    int64_t stated_time;   /* its genTime */
    int64_t proven_time;   /* that and its accuracy, each rounded up to a second */
    int64_t signer_expiry; /* the end of the signer's certificate */
    size_t authority;      /* the first that backs it */
} hats_stamp;

/* False only on a fault, such as a lack of memory: a bad reply is a verdict. */
HATS_MUST_USE bool hats_stamp_check(hats_bytes reply, const hats_stamp_expectation *expected,
                                    hats_stamp *stamp, hats_error *error);

#endif
