/* Matrix's own digests of small .mtx texts, in one process: under a sanitizer, starting hats for
 * each costs far more than the parse. HyperPaxeer — © Paxlabs Inc 2026. */
#include "base/hex.h"
#include "extensions/matrix/formats/mtx.h"
#include "harness.h"

#include <jansson.h>
#include <stdio.h>

static hats_bytes bytes_in(const json_t *row, const char *name, hats_arena *arena) {
    const char *hex = json_string_value(json_object_get(row, name));
    REQUIRE(hex != NULL);
    const size_t size = strlen(hex) / 2;
    uint8_t *bytes = hats_arena_array(arena, size + 1, 1);
    REQUIRE(bytes != NULL && hats_hex_decode(hats_bytes_of(hex), bytes, size));
    return (hats_bytes){bytes, size};
}

static bool agrees(const json_t *row, hats_arena *arena) {
    hats_mtx mtx;
    hats_error error;
    const bool is_sound = json_is_true(json_object_get(row, "ok"));
    if (!hats_mtx_read(bytes_in(row, "source_hex", arena), arena, &mtx, &error)) {
        return !is_sound && !error.is_fault &&
               (json_int_t)error.line == json_integer_value(json_object_get(row, "error_line"));
    }
    return is_sound && hats_bytes_equal(mtx.canonical, bytes_in(row, "canonical_hex", arena)) &&
           hats_bytes_equal((hats_bytes){mtx.digest, sizeof mtx.digest},
                            bytes_in(row, "digest", arena));
}

static void test_every_case(void) {
    const char *path = hats_test_vector("matrix/mtx/cases.jsonl");
    if (path == NULL) {
        return;
    }
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    size_t count = 0;
    json_error_t end;
    for (json_t *row;
         (row = json_loadf(file, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &end)) != NULL; count++) {
        hats_arena arena = {0};
        if (!agrees(row, &arena)) {
            printf("differs: %s\n", json_string_value(json_object_get(row, "name")));
            CU_FAIL("a case differs");
        }
        hats_arena_free(&arena);
        json_decref(row);
    }
    CU_ASSERT(count > 0 && feof(file));
    (void)fclose(file);
}

TEST_MAIN(TEST(test_every_case))
