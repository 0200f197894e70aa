/* Holding a tree to the shape that its file must have. */
#include "yaml/document.h"

#include "base/escape.h"
#include "base/suggest.h"

const hats_yaml *hats_yaml_get(const hats_yaml *map, const char *key) {
    for (size_t i = 0; map->type == HATS_YAML_MAP && i < map->count; i++) {
        if (strcmp(map->children[i].key, key) == 0) {
            return &map->children[i];
        }
    }
    return NULL;
}

bool hats_yaml_expect(const hats_yaml *node, hats_yaml_type type, const char *what,
                      hats_error *error) {
    static const char *const shapes[] = {
        [HATS_YAML_SCALAR] = "a single value",
        [HATS_YAML_LIST] = "a list, such as [a, b] or lines that start with \"- \"",
        [HATS_YAML_MAP] = "a map of \"key: value\" lines",
    };
    if (node->type == type || node->is_blank) {
        return true;
    }
    if (node->type == HATS_YAML_SCALAR) {
        return hats_yaml_fail(error, node, "%s must be %s, not \"%s\"", what, shapes[type],
                              hats_excerpt(hats_bytes_of(node->text)).text);
    }
    return hats_yaml_fail(error, node, "%s must be %s, not a %s", what, shapes[type],
                          node->type == HATS_YAML_LIST ? "list" : "map");
}

static bool expect_key(const hats_yaml *member, const char *const *known, const char *what,
                       hats_error *error) {
    hats_suggestion suggestion = {.typed = member->key};
    for (const char *const *name = known; *name != NULL; name++) {
        if (strcmp(*name, member->key) == 0) {
            return true;
        }
        hats_suggestion_offer(&suggestion, *name);
    }
    const hats_excerpt_text key = hats_excerpt(hats_bytes_of(member->key));
    if (suggestion.nearest != NULL) {
        return hats_yaml_fail(error, member, "unknown key \"%s\" in %s; did you mean \"%s\"?",
                              key.text, what, suggestion.nearest);
    }
    hats_buffer names = {0};
    for (const char *const *name = known; *name != NULL; name++) {
        hats_buffer_printf(&names, "%s%s", name == known ? "" : ", ", *name);
    }
    (void)hats_yaml_fail(error, member, "unknown key \"%s\" in %s, which takes %s", key.text, what,
                         known[0] != NULL ? hats_buffer_text(&names) : "none");
    hats_buffer_free(&names);
    return false;
}

bool hats_yaml_expect_keys(const hats_yaml *node, const char *const *known, const char *what,
                           hats_error *error) {
    bool ok = hats_yaml_expect(node, HATS_YAML_MAP, what, error);
    for (size_t i = 0; ok && i < node->count; i++) {
        ok = expect_key(&node->children[i], known, what, error);
    }
    return ok;
}

const hats_yaml *hats_yaml_require(const hats_yaml *map, const char *key, hats_yaml_type type,
                                   const char *what, hats_error *error) {
    const hats_yaml *member = hats_yaml_get(map, key);
    if (member == NULL) {
        (void)hats_yaml_fail(error, map, "%s has no \"%s\"; add it", what, key);
        return NULL;
    }
    if (type == HATS_YAML_SCALAR && member->is_blank) {
        (void)hats_yaml_fail(error, member, "\"%s\" has no value; give it one", key);
        return NULL;
    }
    return hats_yaml_expect(member, type, key, error) ? member : NULL;
}

bool hats_yaml_bool(const hats_yaml *node, bool *value, hats_error *error) {
    const hats_bytes text = hats_bytes_of(node->type == HATS_YAML_SCALAR ? node->text : "");
    *value = hats_bytes_is_any_case(text, "true") || hats_bytes_is_any_case(text, "yes");
    return *value || hats_bytes_is_any_case(text, "false") || hats_bytes_is_any_case(text, "no") ||
           hats_yaml_fail(error, node, "%s must be true or false, not \"%s\"",
                          node->key != NULL ? node->key : "this", hats_excerpt(text).text);
}
