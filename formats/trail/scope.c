#include "trail/scope.h"

#include "base/escape.h"
#include "canon/time.h"

static bool read_bound(const char *flag, const char *text, int64_t now, int64_t *bound,
                       hats_error *error) {
    if (text == NULL) {
        return true;
    }
    if (hats_bytes_is_any_case(hats_bytes_of(text), "now")) {
        *bound = now;
        return true;
    }
    const uint32_t leniency = HATS_TIME_ANY_ISO | HATS_TIME_BARE_DATE | HATS_TIME_CUT_FRACTION;
    const char *wrong = hats_time_parse(hats_bytes_of(text), leniency, 0, bound);
    return wrong == NULL || hats_fail(error,
                                      "--%s \"%s\": %s; give a time such as 2026-05-15T14:30:00Z, "
                                      "or a date such as 2026-05-15",
                                      flag, hats_excerpt(hats_bytes_of(text)).text, wrong);
}

bool hats_scope_set_period(hats_scope *scope, const char *since, const char *until, int64_t now,
                           hats_error *error) {
    scope->since = INT64_MIN;
    scope->until = INT64_MAX;
    if (!read_bound("since", since, now, &scope->since, error) ||
        !read_bound("until", until, now, &scope->until, error)) {
        return false;
    }
    return scope->since < scope->until ||
           hats_fail(error,
                     "the period from %s until %s is empty; --until is not included, so for one "
                     "day give the date of the next",
                     hats_time_format(scope->since).text, hats_time_format(scope->until).text);
}

bool hats_pattern_matches(const char *pattern, hats_bytes name) {
    const char *after_star = NULL;
    size_t star_end = 0; /* of what the last star stands for so far */
    for (size_t at = 0; at < name.size;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = at;
        } else if (*pattern != '\0' && (uint8_t)*pattern == name.data[at]) {
            pattern++;
            at++;
        } else if (after_star != NULL) {
            pattern = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool hats_scope_has_source(const hats_scope *scope, hats_bytes name) {
    for (size_t i = 0; i < scope->pattern_count; i++) {
        if (hats_pattern_matches(scope->patterns[i], name)) {
            return true;
        }
    }
    return scope->pattern_count == 0;
}
