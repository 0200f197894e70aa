#include "harness.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_SKIPPED = 77
};

static bool skipped;
static char path[4096];

int hats_test_main(const char *suite, const hats_test *tests, size_t count) {
    if (CU_initialize_registry() != CUE_SUCCESS) {
        return 1;
    }
    CU_pSuite registered = CU_add_suite(suite, NULL, NULL);
    bool ok = registered != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok = CU_add_test(registered, tests[i].name, tests[i].run) != NULL;
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    ok = ok && CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    if (!ok) {
        return 1;
    }
    return skipped ? EXIT_SKIPPED : 0;
}

void hats_test_stop(const char *file, uint32_t line, const char *condition) {
    CU_assertImplementation(CU_FALSE, line, condition, file, "", CU_TRUE);
    abort(); /* a fatal assertion jumps out of the test */
}

void hats_test_skip(const char *why) {
    const char *ci = getenv("CI");
    printf("SKIPPED: %s\n", why);
    skipped = true;
    if (ci != NULL && ci[0] != '\0') {
        CU_FAIL("no test may skip in CI");
    }
}

const char *hats_test_source(const char *relative) {
    snprintf(path, sizeof path, "%s/%s", HATS_SOURCE_DIR, relative);
    return path;
}

const char *hats_test_vector(const char *relative) {
    const char *root = getenv("HATS_VECTORS");
    snprintf(path, sizeof path, "%s/%s", root ? root : HATS_SOURCE_DIR "/../shared/vectors",
             relative);
    if (access(path, R_OK) != 0) {
        hats_test_skip("outside test data is absent; set HATS_VECTORS");
        return NULL;
    }
    return path;
}

uint64_t hats_rng_next(hats_rng *rng) {
    uint64_t z = rng->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

size_t hats_rng_below(hats_rng *rng, size_t bound) {
    return (size_t)(hats_rng_next(rng) % bound);
}

void hats_rng_fill(hats_rng *rng, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)hats_rng_next(rng);
    }
}
