/* Prints "BACKEND/PART<TAB>microseconds" for the parts of signing and verifying, on each back end
 * that this machine can run and on OpenSSL. docs/internals/cryptography.md says what each line
 * measures.
 *
 * OpenSSL takes part from 3.5. Each line of signing then comes with a "-speed-up" line, which is
 * its time over ours.
 *
 * usage: crypto_parts [--quick] [TEXT]    with TEXT, only the lines whose name contains it */
#include "crypto/falcon_signer/signer.h"
#include "crypto/openssl.h"
#include "crypto/wots.h"
#include "tests/lib/crypto/samples.h"
#include "tests/lib/crypto/signing.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    NODES = 64, /* enough different signatures that branches cannot be learnt */
    BATCH_NODES = 16,
    REPLAY_NODES = 4,
    MESSAGES = 256,
    MESSAGE_MAX = 300,
    MAX_SUBJECTS = 6,
    /* The mean over random digits is 267.1 chain steps in a layer. T takes 10 blocks in a layer and
     * 9 for FORS, and the message and the seed 5. */
    SLH_DSA_BLOCKS =
        SLH_D * 2671 / 10 + SLH_D * (10 + SLH_XMSS_HEIGHT) + SLH_K * (1 + SLH_A) + 9 + 5
};

typedef struct {
    const char *name;
    hats_backend backend;
    hats_engine engine;
    hats_verifier *verifier;
} subject;

static sample samples[NODES][HATS_FAMILY_COUNT];

/* One key of each family, made ready to sign both by us and by OpenSSL. */
static struct {
    hats_ml_dsa_signer ml_dsa;
    uint8_t slh_dsa[HATS_SLH_DSA_SECRET_SIZE];
    EVP_PKEY *openssl[HATS_FAMILY_COUNT];
} keys;

_Noreturn static void stop(const char *why) {
    fprintf(stderr, "crypto_parts: %s\n", why);
    exit(2);
}

static double thread_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Each Falcon sample comes with a key of its own, so they are signed again under one. */
static void sign_with_one_falcon_key(size_t count) {
    static uint8_t key[HATS_FALCON_KEY_SIZE];
    uint8_t secret[HATS_FALCON_SECRET_SIZE];
    hats_error error;
    hats_falcon_signer *signer =
        hats_falcon_generate(secret, &error)
            ? hats_falcon_signer_new((hats_bytes){secret, sizeof secret}, key, &error)
            : NULL;
    for (size_t node = 0; node < count; node++) {
        sample *s = &samples[node][HATS_FALCON_512];
        s->check.key.data = key;
        if (signer == NULL || !hats_falcon_sign(signer, s->check.message, s->signature,
                                                &s->check.signature.size, &error)) {
            stop(error.message);
        }
    }
    hats_falcon_signer_free(signer);
}

/* The first `distinct` nodes are signed, and the rest repeat them. */
static void make_samples(uint32_t distinct) {
    for (uint32_t i = 0; i < distinct * HATS_FAMILY_COUNT; i++) {
        const sample_recipe recipe = {(hats_family)(i % HATS_FAMILY_COUNT), 1, i, HATS_HASH_SIZE,
                                      0};
        sample_make(&samples[i / HATS_FAMILY_COUNT][recipe.family], recipe);
    }
    sign_with_one_falcon_key(distinct);
    for (size_t node = distinct; node < NODES; node++) {
        memcpy(samples[node], samples[node - distinct], sizeof samples[node]);
    }
}

static void make_keys(void) {
    const hats_backend backend = hats_backend_for(HATS_CPU_PORTABLE, false);
    const signing_case ml_dsa = signing_case_of(HATS_ML_DSA_65, 0);
    const signing_case slh_dsa = signing_case_of(HATS_SLH_DSA_128F, 0);
    uint8_t public_key[HATS_ML_DSA_KEY_SIZE];
    hats_ml_dsa_generate(ml_dsa.seed, &keys.ml_dsa, public_key);
    memcpy(keys.slh_dsa, slh_dsa.seed, HATS_SLH_DSA_SEED_SIZE);
    hats_slh_dsa_generate(&backend, keys.slh_dsa);
    keys.openssl[HATS_ML_DSA_65] = openssl_key_of(&ml_dsa);
    keys.openssl[HATS_SLH_DSA_128F] = openssl_key_of(&slh_dsa);
}

static hats_verifier *new_verifier(const subject *s) {
    hats_error error;
    hats_verifier *verifier = hats_verifier_on(s->backend, s->engine, &error);
    if (verifier == NULL) {
        stop(error.message);
    }
    return verifier;
}

/* `families` has a bit for each family to include. */
static void verify_nodes(hats_verifier *verifier, size_t first, size_t nodes, uint32_t families) {
    hats_signature_check checks[BATCH_NODES * HATS_FAMILY_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < nodes * HATS_FAMILY_COUNT; i++) {
        if ((families >> i % HATS_FAMILY_COUNT & 1) != 0) {
            checks[count++] = samples[first + i / HATS_FAMILY_COUNT][i % HATS_FAMILY_COUNT].check;
        }
    }
    hats_error error;
    if (!hats_verify_batch(verifier, checks, count, &error)) {
        stop(error.message);
    }
    for (size_t i = 0; i < count; i++) {
        if (!checks[i].holds) {
            stop("a valid signature was rejected");
        }
    }
}

/* Each of the following does some work, and returns by how much to divide its time. */

static double run_batches(const subject *s, uint32_t families) {
    for (size_t first = 0; first < NODES; first += BATCH_NODES) {
        verify_nodes(s->verifier, first, BATCH_NODES, families);
    }
    return NODES;
}

static double run_fresh(const subject *s, uint32_t families) {
    double runs = 0;
    for (size_t first = 0; first < NODES; first += REPLAY_NODES, runs++) {
        hats_verifier *verifier = new_verifier(s);
        verify_nodes(verifier, first, REPLAY_NODES, families);
        hats_verifier_free(verifier);
    }
    return runs;
}

/* Every subject makes the same signatures, so ML-DSA rejects as many attempts in each. */
static double run_signing(const subject *s, uint32_t family) {
    static uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE];
    const uint8_t count = family == HATS_ML_DSA_65 ? 32 : 2;
    signing_case c = {.family = (hats_family)family, .message_size = HATS_HASH_SIZE};
    const hats_bytes message = {c.message, c.message_size};
    for (; c.message[0] < count; c.message[0]++) {
        if (s->engine == HATS_ENGINE_OPENSSL) {
            if (!openssl_sign(keys.openssl[family], &c, signature)) {
                stop("OpenSSL did not sign");
            }
        } else if (family == HATS_ML_DSA_65) {
            hats_ml_dsa_sign(&keys.ml_dsa, (hats_bytes){0}, message, c.random, signature);
        } else {
            hats_slh_dsa_sign(&s->backend, keys.slh_dsa, (hats_bytes){0}, message, c.random,
                              signature);
        }
    }
    return count;
}

/* Whole chains, with every lane busy, are the best rate that the lanes reach. */
static double run_floor(const subject *s, uint32_t unused) {
    (void)unused;
    static hats_wots wots[HATS_GROUP_MAX];
    uint16_t chains[HATS_GROUP_MAX * SLH_LEN];
    for (size_t i = 0; i < HATS_COUNT(chains); i++) {
        chains[i] = hats_wots_chain(i / SLH_LEN, i % SLH_LEN, 0);
    }
    const size_t blocks = HATS_COUNT(chains) * (SLH_W - 1);
    if (s->backend.sha256.width > 0) {
        s->backend.sha256.run_chains(wots, chains, HATS_COUNT(chains));
    } else {
        static uint8_t stream[HATS_COUNT(chains) * (SLH_W - 1) * HATS_SHA256_BLOCK];
        hats_sha256(stream, sizeof stream, wots[0].input);
    }
    return (double)blocks / SLH_DSA_BLOCKS;
}

/* Two-block messages for SHA-256, and longer ones for SHA3-256. */
static double run_hashes(const subject *s, uint32_t size) {
    enum {
        REPEATS = 8,
        PREFIX = 30
    };
    static uint8_t text[MESSAGES][MESSAGE_MAX];
    static uint8_t digests[MESSAGES * HATS_HASH_SIZE];
    hats_message messages[MESSAGES];
    for (size_t i = 0; i < MESSAGES; i++) {
        messages[i] = (hats_message){{text[0], PREFIX}, {text[i], size - PREFIX}};
    }
    for (size_t i = 0; i < REPEATS; i++) {
        if (size == MESSAGE_MAX) {
            s->backend.sponge_many(HATS_SHA3_256, messages, MESSAGES, digests);
        } else {
            hats_sha256_many_on(&s->backend, messages, MESSAGES, digests);
        }
    }
    return REPEATS * MESSAGES;
}

static const struct {
    const char *name;
    double (*run)(const subject *s, uint32_t argument);
    uint32_t argument;
    bool suits_openssl;
} parts[] = {
    {"ml-dsa-65", run_batches, 1 << HATS_ML_DSA_65, true},
    {"falcon-512", run_batches, 1 << HATS_FALCON_512, false},
    {"slh-dsa", run_batches, 1 << HATS_SLH_DSA_128F, true},
    {"sha256-floor", run_floor, 0, false},
    {"node", run_batches, (1 << HATS_FAMILY_COUNT) - 1, true},
    {"fresh-4-nodes", run_fresh, (1 << HATS_FAMILY_COUNT) - 1, true},
    {"sha256-94-bytes", run_hashes, 94, false},
    {"sha3-300-bytes", run_hashes, MESSAGE_MAX, false},
    {"sign-ml-dsa-65", run_signing, HATS_ML_DSA_65, true},
    {"sign-slh-dsa", run_signing, HATS_SLH_DSA_128F, true},
};

static size_t list_subjects(subject out[MAX_SUBJECTS]) {
    const hats_backend portable = hats_backend_for(HATS_CPU_PORTABLE, true);
    size_t count = 0;
    if (hats_openssl_has_post_quantum()) {
        out[count++] = (subject){"openssl", portable, HATS_ENGINE_OPENSSL, NULL};
    }
    for (hats_cpu cpu = HATS_CPU_PORTABLE; cpu <= hats_cpu_at_most(HATS_CPU_AVX512); cpu++) {
        out[count++] =
            (subject){hats_cpu_name(cpu), hats_backend_for(cpu, true), HATS_ENGINE_BUILTIN, NULL};
        if (cpu != HATS_CPU_PORTABLE && hats_cpu_has_sha_ni()) {
            out[count++] = (subject){cpu == HATS_CPU_AVX2 ? "avx2-no-sha" : "avx512-no-sha",
                                     hats_backend_for(cpu, false), HATS_ENGINE_BUILTIN, NULL};
        }
    }
    for (size_t i = 0; i < count; i++) {
        out[i].verifier = new_verifier(&out[i]);
    }
    return count;
}

/* Rounds go through everything in turn, so that a busy moment does not fall on one line. */
static void measure(const subject *subjects, size_t count, size_t rounds, const char *wanted) {
    double best[MAX_SUBJECTS][HATS_COUNT(parts)] = {{0}};
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count * HATS_COUNT(parts); i++) {
            const subject *s = &subjects[i / HATS_COUNT(parts)];
            const size_t part = i % HATS_COUNT(parts);
            char name[64];
            snprintf(name, sizeof name, "%s/%s", s->name, parts[part].name);
            if (strstr(name, wanted) == NULL ||
                (s->engine == HATS_ENGINE_OPENSSL && !parts[part].suits_openssl)) {
                continue;
            }
            const double start = thread_microseconds();
            const double units = parts[part].run(s, parts[part].argument);
            const double time = (thread_microseconds() - start) / units;
            double *record = &best[i / HATS_COUNT(parts)][part];
            *record = round == 0 || time < *record ? time : *record;
            if (round + 1 < rounds) {
                continue;
            }
            printf("%s\t%.3f\n", name, *record);
            const bool has_peer = subjects[0].engine == HATS_ENGINE_OPENSSL && best[0][part] > 0;
            if (parts[part].run == run_signing && has_peer && s != subjects) {
                printf("%s-speed-up\t%.2f\n", name, best[0][part] / *record);
            }
        }
    }
}

int main(int argc, char **argv) {
    const bool is_quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    const char *wanted = argc > 1 + is_quick ? argv[1 + is_quick] : "";
    if (argc > 2 + is_quick || wanted[0] == '-') {
        stop("usage: crypto_parts [--quick] [TEXT]");
    }
    make_samples(is_quick ? 2 : NODES);
    make_keys();
    subject subjects[MAX_SUBJECTS];
    const size_t count = list_subjects(subjects);
    measure(subjects, count, is_quick ? 1 : 12, wanted);
    for (size_t i = 0; i < count; i++) {
        hats_verifier_free(subjects[i].verifier);
    }
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        EVP_PKEY_free(keys.openssl[i]);
    }
    return fflush(stdout) == 0 ? 0 : 2;
}
