#include "copies.h"

#include "base/name.h"
#include "crypto/hash.h"
#include "result/members.h"
#include "json/build.h"
#include "json/tree.h"

#include <hats/hats.h>
#include <stdlib.h>

#define CODE "BUNDLE_REPEATED"

enum {
    MOST_NAMED = 1000
};

typedef struct {
    uint8_t identity[16];
    const char *input;
} sighting;

/* A bundle or trail keeps its id as it grows, so an earlier state of it counts as a copy too. */
void hats_copies_note(hats_copies *copies, const hats_result_view *result) {
    const hats_bytes identity =
        result->is_hats_bundle || result->is_trail ? result->bundle_id : result->content_hash;
    if (identity.size == 0) {
        return;
    }
    uint8_t hash[HATS_HASH_SIZE];
    sighting seen = {.input = hats_arena_text(&copies->names, hats_view_text(result->input))};
    hats_sha256(identity.data, identity.size, hash);
    memcpy(seen.identity, hash, sizeof seen.identity);
    hats_buffer_append(&copies->seen, &seen, sizeof seen);
    copies->seen.failed |= seen.input == NULL;
}

static int compare_sightings(const void *left, const void *right) {
    const sighting *a = left;
    const sighting *b = right;
    const int order = memcmp(a->identity, b->identity, sizeof a->identity);
    return order != 0 ? order : strcmp(a->input, b->input);
}

/* A log stands for its own bundle, so `hats verify *` names that twice. */
static bool is_bundle_of(const char *bundle, const char *log) {
    hats_bytes stem = hats_name_unpacked(hats_bytes_of(bundle));
    return hats_name_strip(&stem, HATS_BUNDLE_SUFFIX) &&
           (hats_bytes_is(stem, log) ||
            hats_bytes_equal(stem, hats_name_unpacked(hats_bytes_of(log))));
}

/* Takes over both. */
static json_t *with_warning(json_t *warnings, json_t *message) {
    return hats_with_item(warnings,
                          hats_finding_new(HATS_SEVERITY_WARNING, CODE, "report", NULL, message));
}

json_t *hats_copies_warn(hats_copies *copies, const json_t *warnings) {
    if (copies->seen.failed) {
        return NULL;
    }
    json_t *all = json_array();
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (!hats_bytes_is(hats_finding_at(warnings, i).code, CODE)) {
            all = hats_with_item(all, json_incref(json_array_get(warnings, i)));
        }
    }
    sighting *seen = (void *)copies->seen.data;
    const size_t count = copies->seen.size / sizeof *seen;
    if (count > 1) {
        qsort(seen, count, sizeof *seen, compare_sightings);
    }
    size_t found = 0;
    for (size_t i = 1, first = 0; i < count; i++) {
        if (memcmp(seen[i].identity, seen[first].identity, sizeof seen->identity) != 0) {
            first = i;
        } else if (!is_bundle_of(seen[i].input, seen[i - 1].input) && found++ < MOST_NAMED) {
            all = with_warning(all,
                               hats_json_tree_printf(
                                   "%s and %s are one bundle or trail, so they are not two records",
                                   seen[first].input, seen[i].input));
        }
    }
    if (found > MOST_NAMED) {
        all = with_warning(all, hats_json_tree_printf("further inputs that repeat another: %zu",
                                                      found - MOST_NAMED));
    }
    return all;
}

void hats_copies_free(hats_copies *copies) {
    hats_buffer_free(&copies->seen);
    hats_arena_free(&copies->names);
}
