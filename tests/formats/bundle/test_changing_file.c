/* The header is found by looking ahead, outside the input's hash. If the stream then shows another
 * header, the result would describe bytes that were never hashed. */
#include "harness.h"

#include "base/file.h"
#include "bundle/read.h"

static bool peek(void *context, uint64_t offset, uint8_t *out, size_t size, size_t *got,
                 hats_error *error) {
    const hats_buffer *file = context;
    hats_bytes rest = {file->data + offset, file->size - (size_t)offset};
    return hats_source_of_bytes(&rest).read(&rest, out, size, got, error);
}

static bool reads_when_changed_after(const char *mark, hats_error *error) {
    hats_buffer before = {0}, after = {0};
    const char *path = hats_test_source("tests/data/conformance/bundles/valid.json");
    REQUIRE(hats_file_read(path, SIZE_MAX, &before, error) &&
            hats_file_read(path, SIZE_MAX, &after, error));
    if (mark != NULL) {
        char *found = strstr((char *)after.data, mark);
        REQUIRE(found != NULL);
        found[strlen(mark)] = '7';
    }
    hats_bytes rest = hats_buffer_bytes(&after);
    hats_bundle_summary summary;
    const hats_bundle_input input = {peek, &before, hats_source_of_bytes(&rest), HATS_CPU_PORTABLE};
    const bool ok = hats_bundle_read(&input, &(hats_bundle_visitor){0}, &summary, error);
    hats_buffer_free(&before);
    hats_buffer_free(&after);
    return ok;
}

static void a_header_that_changes_between_the_passes_is_refused(void) {
    hats_error error;
    CU_ASSERT(reads_when_changed_after(NULL, &error));
    CU_ASSERT(!reads_when_changed_after("\"tenant_id\": \"", &error) &&
              strstr(error.message, "changed") != NULL);
    CU_ASSERT(!reads_when_changed_after("ML-DSA-65:", &error) &&
              strstr(error.message, "changed") != NULL);
}

TEST_MAIN(TEST(a_header_that_changes_between_the_passes_is_refused))
