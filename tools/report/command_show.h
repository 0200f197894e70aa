/* Shows the result of one input as --format asks. Each function returns the exit code. */
#ifndef HATS_REPORT_COMMAND_SHOW_H
#define HATS_REPORT_COMMAND_SHOW_H

#include "cli/session.h"

/* Verifies it first, with a progress bar. */
int32_t hats_session_verify(const hats_session *session, const char *path);

/* NULL counts as out of memory. */
int32_t hats_show_result(const hats_arguments *arguments, const json_t *result);

/* A command's `show_error`: under --format json, the error is also printed as a result. */
int32_t hats_show_error_result(const hats_arguments *arguments, const hats_error *error);

#endif
