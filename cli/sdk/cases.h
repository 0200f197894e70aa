#ifndef HATS_CLI_SDK_CASES_H
#define HATS_CLI_SDK_CASES_H

#include "command.h"

/* Runs the cases that the operands after the first name, and returns the worst exit code. */
int32_t hats_test_cases(const hats_pipeline *pipeline, const hats_arguments *arguments);

#endif
