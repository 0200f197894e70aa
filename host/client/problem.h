/* Between the errors of lib/ and the problems that callers of libhats see. */
#ifndef HATS_HOST_CLIENT_PROBLEM_H
#define HATS_HOST_CLIENT_PROBLEM_H

#include "base/error.h"

#include <hats/hats.h>

static inline void hats_problem_from(hats_problem *problem, const hats_error *error) {
    _Static_assert(sizeof problem->message == sizeof error->message, "messages are copied whole");
    if (problem != NULL) {
        problem->exit_code = error->is_fault ? HATS_EXIT_FAULT : HATS_EXIT_ERROR;
        memcpy(problem->message, error->message, sizeof problem->message);
    }
}

/* Always false. */
static inline bool hats_error_of_problem(hats_error *error, const hats_problem *problem) {
    hats_error_set(error, problem->exit_code == HATS_EXIT_FAULT, 0, 0, "%s", problem->message);
    return false;
}

/* What went wrong before any run, as a result. */
static inline hats_result *hats_result_of_error(const hats_error *error) {
    hats_problem problem;
    hats_problem_from(&problem, error);
    return hats_result_of_problem(&problem);
}

#endif
