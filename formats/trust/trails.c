#include "trust/sections.h"

#include "base/escape.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_period(const hats_yaml *map, int64_t *since, int64_t *until, hats_error *error) {
    if (!hats_trust_read_time(map, "since", 0, since, error) ||
        !hats_trust_read_time(map, "until", 0, until, error)) {
        return false;
    }
    return *since < *until ||
           hats_yaml_fail(error, map,
                          "until must be later than since; a bare date means midnight UTC at the "
                          "start of that day");
}

/* Both ends are required, because an excuse without one would accept every outage for good. */
static bool read_excuse(const hats_yaml *map, hats_arena *arena, hats_trust_excuse *excuse,
                        hats_error *error) {
    static const char *const keys[] = {"since", "until", "reason", NULL};
    return hats_yaml_expect_keys(map, keys, "an excuse", error) &&
           hats_yaml_require(map, "since", HATS_YAML_SCALAR, "an excuse", error) != NULL &&
           hats_yaml_require(map, "until", HATS_YAML_SCALAR, "an excuse", error) != NULL &&
           read_period(map, &excuse->since, &excuse->until, error) &&
           hats_trust_require_text(map, "reason", "an excuse", arena, &excuse->reason, error);
}

static bool read_excuses(const hats_yaml *list, hats_arena *arena, hats_trust_trail *trail,
                         hats_error *error) {
    hats_trust_excuse *excuses = hats_trust_items_for(list, sizeof *excuses, arena, error);
    bool ok = excuses != NULL;
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = read_excuse(&list->children[i], arena, &excuses[i], error);
    }
    trail->excuses = excuses;
    trail->excuse_count = list->count;
    return ok;
}

static bool read_trail(const hats_yaml *map, hats_arena *arena, hats_trust_trail *trail,
                       hats_error *error) {
    static const char *const keys[] = {"name",  "signer",  "origin",  "since",
                                       "until", "max_gap", "excused", NULL};
    *trail =
        (hats_trust_trail){.since = INT64_MIN, .until = INT64_MAX, .max_gap = -1, .source = map};
    const hats_yaml *excused = hats_yaml_get(map, "excused");
    return hats_yaml_expect_keys(map, keys, "a trail", error) &&
           hats_trust_require_text(map, "name", "a trail", arena, &trail->name, error) &&
           hats_trust_require_text(map, "signer", "a trail", arena, &trail->signer, error) &&
           hats_trust_require_text(map, "origin", "a trail", arena, &trail->origin, error) &&
           read_period(map, &trail->since, &trail->until, error) &&
           hats_trust_read_duration(map, "max_gap", &trail->max_gap, error) &&
           (excused == NULL || read_excuses(excused, arena, trail, error));
}

static int compare_names(const void *left, const void *right) {
    const hats_trust_trail *a = left;
    const hats_trust_trail *b = right;
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->origin, b->origin);
}

static int compare_trails(const void *left, const void *right) {
    const hats_trust_trail *a = left;
    const hats_trust_trail *b = right;
    const int order = compare_names(a, b);
    return order != 0 ? order : (a->source > b->source) - (a->source < b->source);
}

bool hats_trust_read_trails(const hats_yaml *list, hats_arena *arena, hats_trust *trust,
                            hats_error *error) {
    hats_trust_trail *trails = hats_trust_items_for(list, sizeof *trails, arena, error);
    if (trails == NULL) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!read_trail(&list->children[i], arena, &trails[i], error)) {
            return false;
        }
    }
    qsort(trails, list->count, sizeof *trails, compare_trails);
    for (size_t i = 1; i < list->count; i++) {
        if (compare_names(&trails[i - 1], &trails[i]) == 0) {
            return hats_yaml_fail(error, trails[i].source,
                                  "the trail \"%s\" with this origin is repeated (first on line "
                                  "%" PRIu64 "); keep one entry for it",
                                  hats_excerpt(hats_bytes_of(trails[i].name)).text,
                                  trails[i - 1].source->line);
        }
    }
    trust->has_trails = true;
    trust->trails = trails;
    trust->trail_count = list->count;
    return true;
}

const hats_trust_trail *hats_trust_find_trail(const hats_trust *trust, const char *name,
                                              const char *origin) {
    const hats_trust_trail wanted = {.name = name, .origin = origin};
    if (trust->trail_count == 0) {
        return NULL;
    }
    return bsearch(&wanted, trust->trails, trust->trail_count, sizeof wanted, compare_names);
}

const hats_trust_excuse *hats_trust_overlapping_excuse(const hats_trust_trail *trail, int64_t since,
                                                       int64_t until) {
    for (size_t i = 0; trail != NULL && i < trail->excuse_count; i++) {
        if (trail->excuses[i].since < until && since < trail->excuses[i].until) {
            return &trail->excuses[i];
        }
    }
    return NULL;
}
