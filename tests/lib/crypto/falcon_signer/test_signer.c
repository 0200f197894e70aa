#include "support.h"

#include "base/hex.h"

#include <jansson.h>
#include <math.h>

enum {
    N = HATS_FALCON_N
};

static hats_falcon_tree tree;

static bool starts(const int16_t *a, const int16_t first_four[4]) {
    return memcmp(a, first_four, 4 * sizeof *a) == 0;
}

static void the_published_key_decodes_and_encodes(void) {
    const hats_falcon_basis basis = falcon_kat_basis();
    CU_ASSERT(starts(basis.f, (const int16_t[]){1, 4, 4, 2}));
    CU_ASSERT(starts(basis.g, (const int16_t[]){2, 5, 5, -5}));
    CU_ASSERT(starts(basis.F, (const int16_t[]){45, -35, -49, 30}));
    CU_ASSERT(starts(basis.G, (const int16_t[]){16, -19, -45, -4}));

    uint8_t published[HATS_FALCON_SECRET_SIZE];
    uint8_t encoded[HATS_FALCON_SECRET_SIZE];
    falcon_kat_secret(published);
    hats_falcon_basis_encode(&basis, encoded);
    CU_ASSERT(memcmp(published, encoded, sizeof encoded) == 0);

    uint8_t key[HATS_FALCON_KEY_SIZE];
    uint16_t h[N];
    hats_falcon_basis_public_key(&basis, key);
    REQUIRE(hats_falcon_decode_key((hats_bytes){key, sizeof key}, h));
    CU_ASSERT(h[0] == 6890 && h[1] == 1739 && h[2] == 6498 && h[3] == 10484);
}

static void solving_gives_the_published_answer(void) {
    const hats_falcon_basis published = falcon_kat_basis();
    hats_falcon_basis basis = published;
    memset(basis.F, 0, sizeof basis.F);
    memset(basis.G, 0, sizeof basis.G);
    bool is_solved;
    hats_error error;
    REQUIRE(hats_falcon_solve(&basis, &is_solved, &error) && is_solved);
    CU_ASSERT(memcmp(&basis, &published, sizeof basis) == 0);

    memcpy(basis.g, basis.f, sizeof basis.g);
    CU_ASSERT(hats_falcon_solve(&basis, &is_solved, &error) && !is_solved);
}

static void a_spoilt_secret_key_is_refused(void) {
    uint8_t secret[HATS_FALCON_SECRET_SIZE];
    uint8_t key[HATS_FALCON_KEY_SIZE];
    falcon_kat_secret(secret);
    hats_error error;
    CU_ASSERT_PTR_NULL(
        hats_falcon_signer_new((hats_bytes){secret, sizeof secret - 1}, key, &error));
    for (size_t bit = 0; bit < 8 * sizeof secret; bit += 37) {
        secret[bit / 8] ^= (uint8_t)(1 << bit % 8);
        CU_ASSERT_PTR_NULL(
            hats_falcon_signer_new((hats_bytes){secret, sizeof secret}, key, &error));
        secret[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}

static void a_basis_with_a_leaf_out_of_range_is_refused(void) {
    const hats_falcon_basis basis = {.f = {31}, .g = {-30}, .F = {127}, .G = {127}};
    CU_ASSERT_FALSE(hats_falcon_tree_build(&basis, &tree));
}

typedef struct {
    double mu[2 * N];
    size_t count;
} trace;

static int32_t round_and_note(void *context, double mu, double s) {
    (void)s;
    trace *seen = context;
    seen->mu[seen->count++] = mu;
    return (int32_t)floor(mu + 0.5);
}

static int64_t squared(const int32_t a[N]) {
    int64_t sum = 0;
    for (size_t i = 0; i < N; i++) {
        sum += a[i] * a[i];
    }
    return sum;
}

static bool meets_checkpoints(const uint16_t c[N]) {
    trace seen = {0};
    int32_t s1[N];
    int32_t s2[N];
    hats_falcon_tree_sample(&tree, c, round_and_note, &seen, s1, s2);
    return seen.count == 2 * N && fabs(seen.mu[0] - 0.611766621) < 1e-7 &&
           fabs(seen.mu[1] + 60.187972984) < 1e-7 && fabs(seen.mu[2] - 104.152467685) < 1e-7 &&
           fabs(seen.mu[2 * N - 1] + 413.753008459) < 1e-7 && s2[0] == 12 && s2[1] == 0 &&
           s2[2] == -14 && s2[3] == -17 && squared(s1) == 548485 && squared(s2) == 548942;
}

static void swap_children_of_size_8(hats_complex *node) {
    const size_t length = hats_falcon_subtree_length(4);
    for (size_t i = 8; i < 8 + length; i++) {
        const hats_complex held = node[i];
        node[i] = node[i + length];
        node[i + length] = held;
    }
}

static size_t hex_member(const json_t *object, const char *name, uint8_t *out, size_t room) {
    const char *text = json_string_value(json_object_get(object, name));
    REQUIRE(text != NULL && strlen(text) <= 2 * room);
    REQUIRE(hats_hex_decode(hats_bytes_of(text), out, strlen(text) / 2));
    return strlen(text) / 2;
}

static void the_tree_has_the_known_leaves(void) {
    const hats_falcon_basis basis = falcon_kat_basis();
    REQUIRE(hats_falcon_tree_build(&basis, &tree));
    CU_ASSERT_DOUBLE_EQUAL(tree.nodes[2 * N - 2].re, 1.279218881093, 1e-11);
    CU_ASSERT_DOUBLE_EQUAL(tree.nodes[HATS_COUNT(tree.nodes) - 1].re, 1.747332422331, 1e-11);
}

static void sampling_meets_the_checkpoints(void) {
    const char *path = hats_test_vector("signatures/falcon-512.json");
    if (path == NULL) {
        return;
    }
    json_t *vectors = json_load_file(path, 0, NULL);
    const json_t *first = json_array_get(json_object_get(vectors, "cases"), 0);
    uint8_t message[64];
    uint8_t signature[HATS_FALCON_SIGNATURE_MAX];
    const size_t size = hex_member(first, "message", message, sizeof message);
    REQUIRE(hex_member(first, "signature", signature, sizeof signature) > 41);
    json_decref(vectors);
    uint16_t c[N];
    hats_falcon_hash_to_point(signature + 1, (hats_bytes){message, size}, c);
    REQUIRE(c[0] == 5856 && c[3] == 9719);

    const hats_falcon_basis basis = falcon_kat_basis();
    REQUIRE(hats_falcon_tree_build(&basis, &tree));
    CU_ASSERT(meets_checkpoints(c));
    /* A mistake that the distribution test cannot see. */
    falcon_visit_nodes(tree.nodes, N, 8, swap_children_of_size_8);
    CU_ASSERT_FALSE(meets_checkpoints(c));
}

static void new_keys_sign_with_new_nonces(void) {
    hats_error error;
    hats_verifier *verifier = hats_verifier_new(HATS_CPU_PORTABLE, HATS_ENGINE_BUILTIN, &error);
    REQUIRE(verifier != NULL);
    for (size_t keys = falcon_count_from("HATS_FALCON_KEYS", 2); keys > 0; keys--) {
        uint8_t secret[HATS_FALCON_SECRET_SIZE];
        uint8_t key[HATS_FALCON_KEY_SIZE];
        REQUIRE(hats_falcon_generate(secret, &error));
        hats_falcon_signer *signer =
            hats_falcon_signer_new((hats_bytes){secret, sizeof secret}, key, &error);
        REQUIRE(signer != NULL);
        uint8_t signatures[2][HATS_FALCON_SIGNATURE_MAX] = {{0}};
        for (size_t i = 0; i < 100; i++) {
            hats_signature_check check = {.family = HATS_FALCON_512,
                                          .key = {key, sizeof key},
                                          .message = {key, i / 2},
                                          .signature = {signatures[i % 2], 0}};
            REQUIRE(hats_falcon_sign(signer, check.message, signatures[i % 2],
                                     &check.signature.size, &error));
            CU_ASSERT(hats_verify_batch(verifier, &check, 1, &error) && check.holds);
            CU_ASSERT(memcmp(signatures[0], signatures[1], 1 + HATS_FALCON_NONCE_SIZE) != 0);
        }
        hats_falcon_signer_free(signer);
    }
    hats_verifier_free(verifier);
}

TEST_MAIN(TEST(the_published_key_decodes_and_encodes), TEST(solving_gives_the_published_answer),
          TEST(a_spoilt_secret_key_is_refused), TEST(a_basis_with_a_leaf_out_of_range_is_refused),
          TEST(the_tree_has_the_known_leaves), TEST(sampling_meets_the_checkpoints),
          TEST(new_keys_sign_with_new_nonces))
