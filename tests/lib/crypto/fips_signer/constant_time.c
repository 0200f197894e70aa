/* Makes keys and signs under valgrind, with every secret marked as undefined. Memcheck then reports
 * each branch and address that depends on one.
 *
 * usage: constant_time            all that declassify.h lists is disclosed
 *        constant_time REASON     all but that one, counted from 0; valgrind must then object
 *        constant_time --count    prints the number of reasons */
#include "crypto/fips_signer/declassify.h"
#include "tests/lib/crypto/backends.h"
#include "tests/lib/crypto/signing.h"

#include <stdio.h>
#include <stdlib.h>
#include <valgrind/memcheck.h>

enum {
    ML_DSA_CASES = 8
};

static int64_t withheld = -1;

void hats_declassify(hats_disclosure reason, const void *data, size_t size) {
    if (reason != withheld) {
        (void)VALGRIND_MAKE_MEM_DEFINED(data, size);
    }
}

/* Whether the marks reached `byte`. If they did not, valgrind's silence would prove nothing. */
static bool is_marked(const uint8_t *byte) {
    uint8_t undefined_bits = 0;
    return VALGRIND_GET_VBITS(byte, &undefined_bits, 1) == 1 && undefined_bits != 0;
}

static bool sign_ml_dsa(uint32_t number) {
    static signing_result result;
    signing_case c = signing_case_of(HATS_ML_DSA_65, number);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(c.seed, sizeof c.seed);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(c.random, sizeof c.random);
    sign_with_ours(NULL, &c, &result);
    return is_marked(&result.signature[ML_DSA_C_TILDE_SIZE]);
}

static bool sign_slh_dsa(const hats_backend *backend) {
    static uint8_t signature[HATS_SLH_DSA_SIGNATURE_SIZE];
    signing_case c = signing_case_of(HATS_SLH_DSA_128F, 1);
    uint8_t secret[HATS_SLH_DSA_SECRET_SIZE];
    memcpy(secret, c.seed, HATS_SLH_DSA_SEED_SIZE);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(secret, HATS_SLH_DSA_PUBLIC_OFFSET);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(c.random, sizeof c.random);
    hats_slh_dsa_generate(backend, secret);
    /* The public key is given out between the two calls. */
    (void)VALGRIND_MAKE_MEM_DEFINED(secret + HATS_SLH_DSA_PUBLIC_OFFSET, HATS_SLH_DSA_KEY_SIZE);
    hats_slh_dsa_sign(backend, secret, (hats_bytes){c.context, c.context_size},
                      (hats_bytes){c.message, c.message_size}, c.random, signature);
    return is_marked(&signature[sizeof signature - 1]);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--count") == 0) {
        return printf("%d\n", HATS_DISCLOSURE_COUNT) > 0 ? 0 : 2;
    }
    if (argc > 1) {
        withheld = strtol(argv[1], NULL, 10);
    }
    bool ok = true;
    for (uint32_t number = 0; ok && number < ML_DSA_CASES; number++) {
        ok = sign_ml_dsa(number);
    }
    /* Valgrind's processor has neither AVX-512 nor SHA-NI. The plain lanes have the first's width
     * and source. */
    named_backend backends[MAX_BACKENDS];
    const size_t count = list_backends(backends);
    for (size_t i = 0; ok && i < count; i++) {
        ok = sign_slh_dsa(&backends[i].code);
        printf("signed on %s\n", backends[i].name);
    }
    if (!ok) {
        (void)fputs("constant_time: no secret was traced; run this under valgrind\n", stderr);
    }
    return ok ? 0 : 2;
}
