/* A file of conformance cases, and what each expects. */
#ifndef HATS_CONFORMANCE_CASE_H
#define HATS_CONFORMANCE_CASE_H

#include "verifier.h"

/* The array of cases, each with an id, args, an exit code and a status; at least one. The caller
 * releases it. NULL on failure. */
HATS_MUST_USE json_t *hats_cases_load(const char *path, hats_error *error);

/* True if the answer is what the case expects; otherwise `why` says how it differs. */
HATS_MUST_USE bool hats_case_holds(const json_t *expected, const hats_verifier_answer *answer,
                                   hats_error *why);

#endif
