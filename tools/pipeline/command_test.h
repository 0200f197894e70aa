#ifndef HATS_PIPELINE_COMMAND_TEST_H
#define HATS_PIPELINE_COMMAND_TEST_H

#include "cli/command.h"

/* Runs the cases that the operands after the first name, and returns the worst exit code. */
int32_t hats_test_cases(const hats_pipeline *pipeline, const hats_arguments *arguments);

#endif
