/* Every back end that this machine can run, the portable one first. */
#ifndef HATS_TESTS_LIB_CRYPTO_BACKENDS_H
#define HATS_TESTS_LIB_CRYPTO_BACKENDS_H

#include "crypto/backend.h"

enum {
    MAX_BACKENDS = 7
};

typedef struct {
    const char *name;
    hats_backend code;
} named_backend;

extern const hats_backend backend_plain;

size_t list_backends(named_backend out[MAX_BACKENDS]);

/* Whether OpenSSL has ML-DSA and SLH-DSA. If not, the current test is marked as skipped. */
bool need_post_quantum_openssl(void);

#endif
