/* From the errors used inside the library to the problems that its callers see. */
#ifndef HATS_HOST_PROBLEM_H
#define HATS_HOST_PROBLEM_H

#include "base/error.h"

#include <hats/hats.h>

static inline void hats_problem_from(hats_problem *problem, const hats_error *error) {
    _Static_assert(sizeof problem->message == sizeof error->message, "messages are copied whole");
    problem->exit_code = error->is_fault ? HATS_EXIT_FAULT : HATS_EXIT_ERROR;
    memcpy(problem->message, error->message, sizeof problem->message);
}

#endif
