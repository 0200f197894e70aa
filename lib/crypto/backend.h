/* The code behind hash.h and verify.h, as tables that are chosen at run time. For this library, its
 * tests and its benchmark. */
#ifndef HATS_CRYPTO_BACKEND_H
#define HATS_CRYPTO_BACKEND_H

#include "crypto/hash.h"
#include "crypto/verify.h"

enum {
    HATS_GROUP_MAX = 16, /* checks of one family that a back end takes at once */
    HATS_CONTEXT_MAX = 255,
    HATS_VECTOR_ALIGNMENT = 64
};

/* A check whose key, context and signature have lengths that its family allows. */
typedef struct {
    hats_signature_check *check;
    const void *key; /* expanded by the same back end; NULL for SLH-DSA */
} hats_task;

/* One lattice family. `expand_key` is false if the key does not decode; `verify` sets `holds` in 1
 * to HATS_GROUP_MAX checks. */
typedef struct {
    bool (*expand_key)(hats_bytes encoded, void *key);
    void (*verify)(const hats_task *tasks, size_t count);
} hats_lattice_code;

typedef struct {
    hats_lattice_code ml_dsa;
    hats_lattice_code falcon;
} hats_backend;

/* The fastest code that `cpu` and this machine allow. */
hats_backend hats_backend_for(hats_cpu cpu, bool may_use_sha_ni);

/* hats_verifier_new on a given back end. */
HATS_MUST_USE hats_verifier *hats_verifier_on(hats_backend backend, hats_engine engine,
                                              hats_error *error);

#endif
