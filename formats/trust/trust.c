#include "trust/sections.h"

bool hats_trust_parse(hats_bytes text, hats_arena *arena, hats_trust *trust, hats_error *error) {
    static const char *const keys[] = {"signers", "trails", "erasers", "anchors", NULL};
    static bool (*const readers[])(const hats_yaml *, hats_arena *, hats_trust *, hats_error *) = {
        hats_trust_read_signers, hats_trust_read_trails, hats_trust_read_erasers,
        hats_trust_read_anchors};
    const hats_yaml *root = hats_yaml_parse(text, arena, error);
    if (root != NULL && hats_yaml_get(root, "ml_dsa_65") != NULL) {
        return hats_yaml_fail(error, root, "this is a public key, not a trust file; use --key");
    }
    if (root == NULL || !hats_yaml_expect_keys(root, keys, "a trust file", error)) {
        return false;
    }
    if (root->count == 0) {
        return hats_yaml_require(root, "signers", HATS_YAML_LIST, "the file", error) != NULL;
    }
    *trust = (hats_trust){.anchors.max_delay = HATS_TRUST_DEFAULT_MAX_DELAY_MS, .root = root};
    for (size_t i = 0; i < HATS_COUNT(readers); i++) {
        const hats_yaml *section = hats_yaml_get(root, keys[i]);
        if (section != NULL && !readers[i](section, arena, trust, error)) {
            return false;
        }
    }
    return true;
}
