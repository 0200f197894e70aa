/* Each step runs twice on a stack that the test owns, with two secrets. Whatever differs on that
 * stack afterwards is a trace of the secret. */
#include "harness.h"
#include "tests/lib/crypto/backends.h"
#include "tests/lib/crypto/signing.h"

#include <pthread.h>

enum {
    STACK_SIZE = 1 << 20,
    ROOM_FOR_THREAD = 64 * 1024 /* where the thread's own start and end do their work */
};

static _Alignas(65536) uint8_t stack[STACK_SIZE];
static uint8_t traces[2][STACK_SIZE];
static size_t trace_size;

static struct {
    hats_backend backend;
    signing_case input;
    hats_ml_dsa_signer ml_dsa;
    uint8_t slh_dsa[HATS_SLH_DSA_SECRET_SIZE];
    signing_result out;
} work;

static void generate_ml_dsa(void) {
    hats_ml_dsa_generate(work.input.seed, &work.ml_dsa, work.out.key);
}

static void sign_ml_dsa(void) {
    generate_ml_dsa();
    hats_ml_dsa_sign(&work.ml_dsa, (hats_bytes){0}, (hats_bytes){0}, work.input.random,
                     work.out.signature);
}

static void generate_slh_dsa(void) {
    memcpy(work.slh_dsa, work.input.seed, HATS_SLH_DSA_SEED_SIZE);
    hats_slh_dsa_generate(&work.backend, work.slh_dsa);
}

static void sign_slh_dsa(void) {
    generate_slh_dsa();
    hats_slh_dsa_sign(&work.backend, work.slh_dsa, (hats_bytes){0}, (hats_bytes){0},
                      work.input.random, work.out.signature);
}

static void hash_without_wiping(void) {
    hats_sha256(work.input.seed, sizeof work.input.seed, work.out.key);
}

static void (*step)(void);

static void *run_step(void *unused) {
    volatile uint8_t room[ROOM_FOR_THREAD];
    room[0] = 0;
    trace_size = (size_t)((uintptr_t)room - (uintptr_t)stack);
    step();
    return room[0] == 0 ? unused : NULL;
}

/* The first of three rounds only gets lazy binding and tables out of the way. */
static bool leaves_a_trace(void (*what)(void)) {
    step = what;
    for (uint32_t round = 0; round < 3; round++) {
        work.input = signing_case_of(HATS_ML_DSA_65, round);
        memset(stack, 0, sizeof stack);
        pthread_attr_t attributes;
        pthread_t thread;
        REQUIRE(pthread_attr_init(&attributes) == 0);
        REQUIRE(pthread_attr_setstack(&attributes, stack, sizeof stack) == 0);
        REQUIRE(pthread_create(&thread, &attributes, run_step, NULL) == 0);
        REQUIRE(pthread_join(thread, NULL) == 0 && pthread_attr_destroy(&attributes) == 0);
        REQUIRE(trace_size < sizeof stack);
        memcpy(traces[round % 2], stack, trace_size);
    }
    return memcmp(traces[0], traces[1], trace_size) != 0;
}

static void test_a_trace_is_seen(void) {
    CU_ASSERT(leaves_a_trace(hash_without_wiping));
}

static void test_ml_dsa(void) {
    CU_ASSERT_FALSE(leaves_a_trace(generate_ml_dsa));
    CU_ASSERT_FALSE(leaves_a_trace(sign_ml_dsa));
}

static void test_slh_dsa(void) {
    named_backend backends[MAX_BACKENDS];
    const size_t count = list_backends(backends) - 1; /* not the plain lanes, which never ship */
    for (size_t i = 0; i < count; i++) {
        work.backend = backends[i].code;
        CU_ASSERT_FALSE(leaves_a_trace(generate_slh_dsa));
        CU_ASSERT_FALSE(leaves_a_trace(sign_slh_dsa));
    }
}

TEST_MAIN(TEST(test_a_trace_is_seen), TEST(test_ml_dsa), TEST(test_slh_dsa))
