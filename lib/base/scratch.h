/* A private directory under TMPDIR, for files that something needs by their paths. */
#ifndef HATS_BASE_SCRATCH_H
#define HATS_BASE_SCRATCH_H

#include "base/error.h"

#include <limits.h>

/* Starts as {0}. */
typedef struct {
    char path[PATH_MAX]; /* "" unless it exists */
    int lock;
} hats_scratch_directory;

/* It also removes those of this user and machine whose process was killed. */
HATS_MUST_USE bool hats_scratch_directory_make(hats_scratch_directory *scratch, hats_error *error);

/* Removes it with all that it holds, following no link. It may be called again. */
void hats_scratch_directory_remove(hats_scratch_directory *scratch);

/* TMPDIR, or /tmp. */
const char *hats_scratch_parent(void);

#endif
