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

/* The last blocks of one SHA-256 computation. */
typedef struct {
    const uint32_t *state; /* the 8 words before `blocks` */
    const uint8_t *blocks; /* padded already */
    uint8_t *digest;       /* 32 bytes */
} hats_sha256_job;

/* Runs `count` jobs, each of `blocks` blocks. */
typedef void hats_sha256_finish(const hats_sha256_job *jobs, size_t count, size_t blocks);

struct hats_wots; /* crypto/wots.h */

/* SHA-256 on several messages side by side. */
typedef struct {
    size_t width;
    hats_sha256_finish *finish;
    /* Takes each of `chains` to its end, in place. They come longest first. */
    void (*run_chains)(struct hats_wots *signatures, const uint16_t *chains, size_t count);
} hats_sha256_lanes;

/* A Keccak sponge's parameters, and how many bytes are wanted of it. */
typedef struct {
    size_t rate;
    uint8_t suffix;
    size_t out_size;
} hats_sponge_kind;

#define HATS_SHA3_256 ((hats_sponge_kind){136, 0x06, HATS_HASH_SIZE})
#define HATS_SHAKE128(out_size) ((hats_sponge_kind){168, 0x1f, out_size})
#define HATS_SHAKE256(out_size) ((hats_sponge_kind){136, 0x1f, out_size})

typedef struct {
    hats_lattice_code ml_dsa;
    hats_lattice_code falcon;
    /* Message i's output goes to out + i * kind.out_size. */
    void (*sponge_many)(hats_sponge_kind kind, const hats_message *messages, size_t count,
                        uint8_t *out);
    hats_sha256_lanes sha256; /* all zero in the portable back end */
    /* Faster than `sha256.finish` for up to `few` jobs, which would leave its lanes idle. */
    hats_sha256_finish *finish_few;
    size_t few;
} hats_backend;

#if defined(__x86_64__)
extern const hats_backend hats_backend_avx2;
extern const hats_backend hats_backend_avx512;
extern const hats_sha256_lanes hats_sha256_sha_ni;
#endif
extern const hats_sha256_lanes hats_sha256_simd128; /* in WebAssembly, and in the tests */

/* The fastest code that `cpu` and this machine allow. */
hats_backend hats_backend_for(hats_cpu cpu, bool may_use_sha_ni);

/* The portable `sponge_many`. */
void hats_sponge_each(hats_sponge_kind kind, const hats_message *messages, size_t count,
                      uint8_t *out);

/* hats_sha256_many on a given back end. */
void hats_sha256_many_on(const hats_backend *backend, const hats_message *messages, size_t count,
                         uint8_t *digests);

/* hats_sha256_between on a given back end. */
void hats_sha256_between_on(const hats_backend *backend, hats_message before, hats_bytes after,
                            uint8_t *const *values, size_t count);

/* hats_verifier_new on a given back end. */
HATS_MUST_USE hats_verifier *hats_verifier_on(hats_backend backend, hats_engine engine,
                                              hats_error *error);

#endif
