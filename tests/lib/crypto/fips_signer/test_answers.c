/* Our keys and signatures against OpenSSL's, byte for byte. OpenSSL's are also recorded here as
 * digests, for the builds whose OpenSSL has neither family. */
#include "base/hex.h"
#include "crypto/openssl.h"
#include "harness.h"
#include "tests/lib/crypto/backends.h"
#include "tests/lib/crypto/signing.h"

#include <stdio.h>
#include <stdlib.h>

/* Each is the SHA-256 of OpenSSL's results for the first so many cases. */
typedef struct {
    uint32_t cases;
    const char *digest;
} answer;

typedef struct {
    hats_family family;
    answer few;
    answer all;
} answers;

static void expect_digest(hats_sha256_state so_far, const char *expected) {
    uint8_t digest[HATS_HASH_SIZE];
    hats_sha256_final(&so_far, digest);
    if (strcmp(hats_hex32(digest).text, expected) != 0) {
        printf("the results so far hash to %s\n", hats_hex32(digest).text);
        CU_FAIL("they are not the recorded ones");
    }
}

/* Without OpenSSL's result, the first back end's stands in for it, and the digests judge that. */
static void run_case(const signing_case *c, uint32_t number, bool is_among_few,
                     signing_result *expected) {
    named_backend backends[MAX_BACKENDS];
    size_t count = list_backends(backends);
    if (c->family == HATS_ML_DSA_65) {
        count = 1; /* one signer serves them all */
    } else if (!is_among_few) {
        count--; /* the plain lanes, which no machine uses, and which are slow */
    }
    size_t first = 0;
    if (hats_openssl_has_post_quantum()) {
        REQUIRE(sign_with_openssl(c, expected));
    } else {
        sign_with_ours(&backends[first++].code, c, expected);
    }
    for (size_t i = first; i < count; i++) {
        static signing_result ours;
        sign_with_ours(&backends[i].code, c, &ours);
        if (memcmp(&ours, expected, sizeof ours) != 0) {
            printf("%s differs on case %u\n", backends[i].name, number);
        }
        REQUIRE(memcmp(&ours, expected, sizeof ours) == 0);
    }
}

/* A sanitizer makes every case slow, and learns nothing from more of the same. */
static bool is_sanitized(void) {
    const char *sanitizers = getenv("HATS_SANITIZE");
    return sanitizers != NULL && sanitizers[0] != '\0';
}

static void run_cases(answers known) {
    const answer last = is_sanitized() ? known.few : known.all;
    hats_sha256_state sha;
    hats_sha256_init(&sha);
    for (uint32_t number = 0; number < last.cases; number++) {
        static signing_result result;
        const signing_case c = signing_case_of(known.family, number);
        run_case(&c, number, number < known.few.cases, &result);
        hats_sha256_update(&sha, &result, sizeof result);
        if (number + 1 == known.few.cases) {
            expect_digest(sha, known.few.digest);
        }
    }
    expect_digest(sha, last.digest);
}

static void test_ml_dsa(void) {
    run_cases(
        (answers){HATS_ML_DSA_65,
                  {50, "32eab1b03e506936937cc47220f5597266ef03e90c908ae33b122e0d09d76ab2"},
                  {1000, "1c6bece7b7e1b1e921ba2b58179591c71543698ff92a2aea6f7fdc81e92fec17"}});
}

static void test_slh_dsa(void) {
    run_cases((answers){HATS_SLH_DSA_128F,
                        {2, "74b45442f5a9e5368904899b2dcab34993390f88b9d0720ac4b8d5c2984ea3ff"},
                        {100, "def7637482f11a270167b6cd6c42c242f36e7603809503931f889e8f7457b66a"}});
}

TEST_MAIN(TEST(test_ml_dsa), TEST(test_slh_dsa))
