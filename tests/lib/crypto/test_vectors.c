/* The published cases of the three families, on every back end and engine. */
#include "backends.h"
#include "base/arena.h"
#include "base/hex.h"
#include "harness.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    hats_arena arena;
    json_t *document;
    const json_t *cases;
    hats_signature_check *checks;
    size_t count;
} vectors;

static hats_bytes bytes_of(hats_arena *arena, const json_t *entry, const char *name) {
    const char *text = json_string_value(json_object_get(entry, name));
    REQUIRE(text != NULL);
    const size_t size = strlen(text) / 2;
    uint8_t *data = hats_arena_alloc(arena, size + 1);
    REQUIRE(data != NULL && hats_hex_decode(hats_bytes_of(text), data, size));
    return (hats_bytes){size > 0 ? data : NULL, size};
}

static void load(vectors *v, const char *path, hats_family family) {
    v->document = json_load_file(path, 0, NULL);
    v->cases = json_object_get(v->document, "cases");
    v->count = json_array_size(v->cases);
    v->checks = hats_arena_array(&v->arena, v->count, sizeof *v->checks);
    REQUIRE(v->count > 20 && v->checks != NULL);
    for (size_t i = 0; i < v->count; i++) {
        const json_t *entry = json_array_get(v->cases, i);
        v->checks[i] = (hats_signature_check){
            .family = family,
            .key = bytes_of(&v->arena, entry, "public_key"),
            .message = bytes_of(&v->arena, entry, "message"),
            .context = bytes_of(&v->arena, entry, "context"),
            .signature = bytes_of(&v->arena, entry, "signature"),
        };
    }
}

static void expect_verdicts(const vectors *v, const char *name) {
    for (size_t i = 0; i < v->count; i++) {
        const json_t *entry = json_array_get(v->cases, i);
        const bool is_right = v->checks[i].holds == json_is_true(json_object_get(entry, "valid"));
        if (!is_right) {
            printf("%s is wrong on %s\n", name, json_string_value(json_object_get(entry, "id")));
        }
        CU_ASSERT(is_right);
    }
}

/* As one batch, then one case at a time. */
static void run(vectors *v, named_backend backend, hats_engine engine) {
    hats_error error;
    hats_verifier *verifier = hats_verifier_on(backend.code, engine, &error);
    REQUIRE(verifier != NULL);
    CU_ASSERT(hats_verify_batch(verifier, v->checks, v->count, &error));
    expect_verdicts(v, backend.name);
    for (size_t i = 0; i < v->count; i++) {
        v->checks[i].holds = !v->checks[i].holds;
        CU_ASSERT(hats_verify_batch(verifier, &v->checks[i], 1, &error));
    }
    expect_verdicts(v, backend.name);
    hats_verifier_free(verifier);
}

static void run_file(const char *relative, hats_family family, hats_engine engine) {
    const char *path = hats_test_vector(relative);
    if (path == NULL) {
        return;
    }
    vectors v = {0};
    load(&v, path, family);
    named_backend backends[MAX_BACKENDS];
    const size_t count = list_backends(backends);
    for (size_t i = 0; i < (engine == HATS_ENGINE_BUILTIN ? count : 1); i++) {
        run(&v, backends[i], engine);
    }
    json_decref(v.document);
    hats_arena_free(&v.arena);
}

static void run_files(hats_engine engine) {
    run_file("signatures/ml-dsa-65.json", HATS_ML_DSA_65, engine);
    run_file("signatures/falcon-512.json", HATS_FALCON_512, engine);
    run_file("signatures/slh-dsa-sha2-128f.json", HATS_SLH_DSA_128F, engine);
}

static void test_every_back_end(void) {
    run_files(HATS_ENGINE_BUILTIN);
}

static void test_openssl_alone_and_beside_ours(void) {
    if (need_post_quantum_openssl()) {
        run_files(HATS_ENGINE_OPENSSL);
        run_files(HATS_ENGINE_BOTH);
    }
}

TEST_MAIN(TEST(test_every_back_end), TEST(test_openssl_alone_and_beside_ours))
