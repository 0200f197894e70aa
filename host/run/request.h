/* A caller's request, which may be from a program that was built against an earlier libhats. */
#ifndef HATS_HOST_RUN_REQUEST_H
#define HATS_HOST_RUN_REQUEST_H

#include "base/error.h"

#include <hats/hats.h>

/* Copies it to `whole`, with zero for the members that its size leaves out. */
HATS_MUST_USE bool hats_request_take(const hats_request *given, hats_request *whole,
                                     hats_error *error);

/* The rest are for such a copy. */
size_t hats_times_given(const hats_request *request, const char *option);
/* The bytes that stand in for `path`, or NULL. */
const hats_memory_file *hats_file_in_memory(const hats_request *request, const char *path);

#endif
