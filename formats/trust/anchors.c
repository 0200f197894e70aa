#include "trust/sections.h"

#include "base/escape.h"
#include "base/number.h"

#include <inttypes.h>

/* An empty list would look like a requirement, and require nothing. */
static bool check_length(const hats_yaml *list, size_t most, hats_error *error) {
    if (list->count == 0) {
        return hats_yaml_fail(
            error, list, "%s is empty; list at least one, or remove it to require none", list->key);
    }
    return list->count <= most ||
           hats_yaml_fail(error, list, "there can be at most %zu %s", most, list->key);
}

static bool read_witness(const hats_yaml *node, hats_note_key *witness, hats_error *error) {
    if (!hats_yaml_expect(node, HATS_YAML_SCALAR, "a witness", error)) {
        return false;
    }
    hats_error cause;
    return hats_note_key_parse(hats_bytes_of(node->text), HATS_NOTE_WITNESS_KEY, witness, &cause) ||
           hats_yaml_fail(error, node, "witnesses: %s", cause.message);
}

static bool read_witnesses(const hats_yaml *list, hats_arena *arena, hats_trust_anchors *anchors,
                           hats_error *error) {
    hats_note_key *witnesses = hats_trust_items_for(list, sizeof *witnesses, arena, error);
    if (witnesses == NULL || !check_length(list, HATS_TRUST_MAX_WITNESSES, error)) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!read_witness(&list->children[i], &witnesses[i], error)) {
            return false;
        }
        for (size_t j = 0; j < i; j++) {
            if (memcmp(witnesses[j].public_key, witnesses[i].public_key,
                       sizeof witnesses[i].public_key) == 0) {
                return hats_yaml_fail(error, &list->children[i],
                                      "this witness has the same key as the one on line %" PRIu64
                                      ", so one cosignature would count twice; keep one of them",
                                      list->children[j].line);
            }
        }
    }
    anchors->witnesses = witnesses;
    anchors->witness_count = list->count;
    anchors->quorum = list->count;
    return true;
}

static bool read_quorum(const hats_yaml *node, hats_trust_anchors *anchors, hats_error *error) {
    uint64_t quorum = 0;
    if (!hats_yaml_expect(node, HATS_YAML_SCALAR, "quorum", error)) {
        return false;
    }
    if (anchors->witness_count == 0) {
        return hats_yaml_fail(error, node, "there is a quorum, but no witnesses are listed");
    }
    if (!hats_number_parse(hats_bytes_of(node->text), anchors->witness_count, &quorum) ||
        quorum == 0) {
        return hats_yaml_fail(error, node,
                              "quorum must be from 1 to the number of witnesses, which is %zu, not "
                              "\"%s\"",
                              anchors->witness_count, hats_excerpt(hats_bytes_of(node->text)).text);
    }
    anchors->quorum = (size_t)quorum;
    return true;
}

static bool read_authority(const hats_yaml *map, hats_arena *arena, hats_trust_authority *authority,
                           hats_error *error) {
    static const char *const keys[] = {"name", "certificates", NULL};
    if (!hats_yaml_expect_keys(map, keys, "an authority", error) ||
        !hats_trust_require_text(map, "name", "an authority", arena, &authority->name, error)) {
        return false;
    }
    /* A path keeps its bytes: NFC could make it another file's. */
    authority->source =
        hats_yaml_require(map, "certificates", HATS_YAML_SCALAR, "an authority", error);
    if (authority->source == NULL) {
        return false;
    }
    authority->certificates = authority->source->text;
    return true;
}

static bool read_authorities(const hats_yaml *list, hats_arena *arena, hats_trust_anchors *anchors,
                             hats_error *error) {
    hats_trust_authority *authorities =
        hats_trust_items_for(list, sizeof *authorities, arena, error);
    bool ok = authorities != NULL && check_length(list, HATS_TRUST_MAX_AUTHORITIES, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = read_authority(&list->children[i], arena, &authorities[i], error);
    }
    anchors->authorities = authorities;
    anchors->authority_count = list->count;
    return ok;
}

bool hats_trust_read_anchors(const hats_yaml *map, hats_arena *arena, hats_trust *trust,
                             hats_error *error) {
    static const char *const keys[] = {"witnesses", "quorum", "authorities", "max_delay", NULL};
    hats_trust_anchors *anchors = &trust->anchors;
    if (!hats_yaml_expect_keys(map, keys, "anchors", error)) {
        return false;
    }
    if (map->count == 0) {
        return hats_yaml_fail(error, map,
                              "anchors is empty; list witnesses or authorities under it, or remove "
                              "it to require none");
    }
    const hats_yaml *witnesses = hats_yaml_get(map, "witnesses");
    const hats_yaml *quorum = hats_yaml_get(map, "quorum");
    const hats_yaml *authorities = hats_yaml_get(map, "authorities");
    if ((witnesses != NULL && !read_witnesses(witnesses, arena, anchors, error)) ||
        (quorum != NULL && !read_quorum(quorum, anchors, error)) ||
        (authorities != NULL && !read_authorities(authorities, arena, anchors, error)) ||
        !hats_trust_read_duration(map, "max_delay", &anchors->max_delay, error)) {
        return false;
    }
    return anchors->max_delay > 0 ||
           hats_yaml_fail(error, hats_yaml_get(map, "max_delay"),
                          "max_delay must be longer than a segment, so it cannot be 0");
}
