/* Shared objects. A build with HATS_STATIC_STAGES has dynamic_none.c, in which none can be opened.
 */
#ifndef HATS_HOST_OS_DYNAMIC_H
#define HATS_HOST_OS_DYNAMIC_H

#include "base/error.h"

/* Runs the file's constructors. On NULL, `*cause` says why, until this thread's next call. */
HATS_MUST_USE void *hats_dynamic_open(const char *file, const char **cause);
/* NULL if it exports no such name. */
void *hats_dynamic_symbol(void *handle, const char *name);
void hats_dynamic_close(void *handle);

#endif
