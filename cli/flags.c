/* The values of parsed flags. */
#include "command.h"

#include "base/cores.h"
#include "base/number.h"
#include "base/parallel.h"

#include <inttypes.h>
#include <time.h>

static const hats_argument *find(const hats_arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->flag_count; i++) {
        if (strcmp(arguments->flags[i].name, name) == 0) {
            return &arguments->flags[i];
        }
    }
    return NULL;
}

const char *hats_flag_value(const hats_arguments *arguments, const char *name) {
    const hats_argument *flag = find(arguments, name);
    return flag != NULL ? flag->value : NULL;
}

bool hats_flag_given(const hats_arguments *arguments, const char *name) {
    return find(arguments, name) != NULL;
}

bool hats_flag_is(const hats_arguments *arguments, const char *name, const char *value) {
    const char *given = hats_flag_value(arguments, name);
    return given != NULL && strcmp(given, value) == 0;
}

bool hats_flag_number(const hats_arguments *arguments, const char *name, uint64_t least,
                      uint64_t most, uint64_t *number, hats_error *error) {
    const char *text = hats_flag_value(arguments, name);
    if (text == NULL) {
        return true;
    }
    uint64_t value = 0;
    if (!hats_number_parse(hats_bytes_of(text), most, &value) || value < least) {
        return hats_fail(error,
                         "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                         name, least, most, text);
    }
    *number = value;
    return true;
}

bool hats_flag_size(const hats_arguments *arguments, const char *name, uint64_t *size,
                    hats_error *error) {
    const char *given = hats_flag_value(arguments, name);
    if (given == NULL) {
        return true;
    }
    hats_bytes text = hats_bytes_of(given);
    uint64_t value = 0;
    bool ok = hats_take_number(&text, UINT64_MAX, &value);
    const uint8_t unit = hats_ascii_lower(hats_take_one_of(&text, "KMGTkmgt"));
    for (const char *step = unit != 0 ? strchr("tgmk", unit) : ""; *step != '\0'; step++) {
        ok = ok && !__builtin_mul_overflow(value, 1024, &value);
    }
    if (!ok || value == 0 ||
        !(text.size == 0 || hats_bytes_is_any_case(text, "b") ||
          (unit != 0 && hats_bytes_is_any_case(text, "ib")))) {
        return hats_fail(error, "--%s takes a size such as 500M or 2G, not \"%s\"", name, given);
    }
    *size = value;
    return true;
}

bool hats_flag_time(const hats_arguments *arguments, const char *name, int64_t *milliseconds,
                    hats_error *error) {
    const char *text = hats_flag_value(arguments, name);
    if (text == NULL || hats_bytes_is_any_case(hats_bytes_of(text), "now")) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        *milliseconds = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
        return true;
    }
    hats_problem problem;
    return hats_time_from_text(text, milliseconds, &problem) ||
           hats_fail(error,
                     "--%s %s; give a time such as 2026-05-15T14:30:00Z, a date such as "
                     "2026-05-15, or now",
                     name, problem.message);
}

bool hats_flag_jobs(const hats_arguments *arguments, uint32_t *jobs, hats_error *error) {
    uint64_t number = hats_flag_given(arguments, "jobs") ? 1 : hats_usable_cores();
    const bool ok = hats_flag_number(arguments, "jobs", 1, HATS_MAX_JOBS, &number, error);
    *jobs = hats_jobs_that_fit((uint32_t)number);
    return ok;
}
