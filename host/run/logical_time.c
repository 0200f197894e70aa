#include "canon/time.h"
#include "host/client/problem.h"

bool hats_time_from_text(const char *text, int64_t *milliseconds, hats_problem *problem) {
    const uint32_t leniency = HATS_TIME_ANY_ISO | HATS_TIME_BARE_DATE | HATS_TIME_CUT_FRACTION;
    const char *wrong = hats_time_parse(hats_bytes_of(text), leniency, 0, milliseconds);
    if (wrong != NULL) {
        hats_error error;
        (void)hats_fail(&error, "\"%s\": %s", text, wrong);
        hats_problem_from(problem, &error);
    }
    return wrong == NULL;
}
