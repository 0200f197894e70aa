/* Which of a trail's entries a caller asks about: a period, and patterns for the sources. */
#ifndef HATS_TRAIL_SCOPE_H
#define HATS_TRAIL_SCOPE_H

#include "base/error.h"

typedef struct {
    int64_t since; /* inclusive; INT64_MIN if not given */
    int64_t until; /* exclusive; INT64_MAX if not given */
    const char *const *patterns;
    size_t pattern_count; /* with none, every source is in scope */
} hats_scope;

/* Sets the period from the values of --since and --until, either of which may be NULL. `now` is
 * what that word stands for. An empty period is refused. */
HATS_MUST_USE bool hats_scope_set_period(hats_scope *scope, const char *since, const char *until,
                                         int64_t now, hats_error *error);

static inline bool hats_scope_has_period(const hats_scope *scope) {
    return scope->since != INT64_MIN || scope->until != INT64_MAX;
}

static inline bool hats_scope_has_time(const hats_scope *scope, int64_t time) {
    return time >= scope->since && time < scope->until;
}

/* Whether the period has any of the time from `since` up to `until`. */
static inline bool hats_scope_overlaps(const hats_scope *scope, int64_t since, int64_t until) {
    return since < scope->until && until > scope->since;
}

bool hats_scope_has_source(const hats_scope *scope, hats_bytes name);

/* `*` stands for any bytes, and nothing else is special. */
bool hats_pattern_matches(const char *pattern, hats_bytes name);

#endif
