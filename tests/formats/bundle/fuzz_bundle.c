/* The bundle reader and the public key reader. */
#include "fuzz.h"

#include "bundle/read.h"

#include <stdlib.h>

static bool peek(void *context, uint64_t offset, uint8_t *out, size_t size, size_t *got,
                 hats_error *error) {
    hats_bytes rest = *(const hats_bytes *)context;
    hats_bytes skipped;
    *got = 0;
    return !hats_take(&rest, (size_t)offset, &skipped) ||
           hats_source_of_bytes(&rest).read(&rest, out, size, got, error);
}

static bool on_node(void *context, const hats_bundle_entry *node, hats_error *error) {
    (void)error;
    uint64_t *count = context;
    uint8_t hash[HATS_HASH_SIZE];
    hats_node_hash(&node->body, hash);
    if (node->position != (*count)++ ||
        (node->misspelling_count == 0 && !node->has[HATS_MEMBER_NODE_HASH])) {
        abort();
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hats_bytes whole = {data, size}, rest = whole;
    uint64_t count = 0;
    hats_bundle_summary summary;
    hats_public_key key;
    hats_error error = {0};
    const hats_bundle_input input = {peek, &whole, hats_source_of_bytes(&rest),
                                     hats_cpu_at_most(HATS_CPU_AVX512)};
    const bool is_bundle = hats_bundle_read(
        &input, &(hats_bundle_visitor){.node = on_node, .context = &count}, &summary, &error);
    if (is_bundle ? count == 0 || count != summary.node_count || rest.size > 0 : error.line == 0) {
        abort();
    }
    if (hats_public_key_parse(whole, &key, &error) && is_bundle) {
        abort();
    }
    return 0;
}
