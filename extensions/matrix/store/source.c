#include "source.h"

#include "records.h"
#include "roots.h"

typedef struct {
    const hats_pair_source *source;
    hats_pair_visitor *visit;
    void *context;
    uint64_t leaves; /* by the stored count, once that has been seen */
} scanner;

void hats_pair_source_close(hats_pair_source *source) {
    if (source->close != NULL) {
        source->close(source->state);
    }
    *source = (hats_pair_source){0};
}

static bool pass_what_roots_need(void *context, hats_bytes key, hats_bytes value,
                                 hats_error *error) {
    scanner *s = context;
    if (hats_bytes_start_with(key, "mv/")) {
        const hats_cortex_pair pair = {
            .name = {key.data + 3, key.size - 3}, .value = value, .class = HATS_CORTEX_VERSION};
        hats_cbor_span_map version;
        const bool is_first = key.size >= 8 && hats_load_be(key.data + key.size - 8, 8) == 1;
        return !is_first || !hats_cortex_decode(&pair, &version) ||
               s->visit(s->context, key, hats_bytes_of(""), error);
    }
    if (hats_bytes_is(key, HATS_CORTEX_LEAF_COUNT_KEY) && value.size == 8) {
        s->leaves = hats_load_be(value.data, 8);
    }
    return s->visit(s->context, key, value, error);
}

/* Scans from `key` to the key that its last byte, raised by one, or else a further zero, makes. */
static bool scan_from(scanner *s, hats_cortex_key key, bool is_prefix, hats_error *error) {
    hats_cortex_key end = key;
    if (is_prefix) {
        end.data[end.size - 1]++;
    } else {
        hats_cortex_key_add_number(&end, 0, 1);
    }
    return s->source->scan(s->source->state, hats_cortex_key_bytes(&key),
                           hats_cortex_key_bytes(&end), pass_what_roots_need, s, error);
}

bool hats_cortex_scan_roots(const hats_pair_source *source, hats_pair_visitor *visit, void *context,
                            hats_error *error) {
    static const char *const prefixes[] = {"e/from/", "j/", "m/", "mv/"};
    scanner s = {source, visit, context, 0};
    bool ok = scan_from(&s, hats_cortex_key_of(HATS_CORTEX_LEAF_COUNT_KEY), false, error);
    for (uint32_t height = HATS_MMR_MAX_HEIGHT - 1; ok && height-- > 0;) {
        if ((s.leaves >> height & 1) != 0 && s.leaves <= INT64_MAX) {
            const uint64_t peak = hats_mmr_node_count(s.leaves >> height << height);
            ok = scan_from(&s, hats_cortex_range_key(peak), false, error);
        }
    }
    for (uint32_t tree = 0; ok && tree < HATS_CORTEX_TREE_COUNT; tree++) {
        ok = scan_from(&s, hats_cortex_root_key(tree), false, error);
    }
    for (size_t i = 0; ok && i < HATS_COUNT(prefixes); i++) {
        ok = scan_from(&s, hats_cortex_key_of(prefixes[i]), true, error);
    }
    return ok;
}

bool hats_cortex_scan_records(const hats_pair_source *source, hats_pair_visitor *visit,
                              void *context, hats_error *error) {
    hats_cortex_key from = hats_cortex_key_of("");
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        const hats_cortex_key to = hats_cortex_level_key(tree, 1);
        if (!source->scan(source->state, hats_cortex_key_bytes(&from), hats_cortex_key_bytes(&to),
                          visit, context, error)) {
            return false;
        }
        from = hats_cortex_level_key(tree, HATS_SMT_DEPTH + 1);
    }
    return source->scan(source->state, hats_cortex_key_bytes(&from), hats_bytes_of(""), visit,
                        context, error);
}

bool hats_cortex_is_deep_node(hats_bytes key) {
    for (uint32_t tree = 0; tree < HATS_CORTEX_TREE_COUNT; tree++) {
        const hats_cortex_key from = hats_cortex_level_key(tree, 1);
        const hats_cortex_key to = hats_cortex_level_key(tree, HATS_SMT_DEPTH + 1);
        if (hats_bytes_compare(key, hats_cortex_key_bytes(&from)) >= 0 &&
            hats_bytes_compare(key, hats_cortex_key_bytes(&to)) < 0) {
            return true;
        }
    }
    return false;
}

bool hats_cortex_scan_level(const hats_pair_source *source, uint32_t tree, uint32_t depth,
                            hats_pair_visitor *visit, void *context, hats_error *error) {
    const hats_cortex_key from = hats_cortex_level_key(tree, depth);
    const hats_cortex_key to = hats_cortex_level_key(tree, depth + 1);
    return source->scan(source->state, hats_cortex_key_bytes(&from), hats_cortex_key_bytes(&to),
                        visit, context, error);
}
