/* A scratch directory in which files stand under the absolute paths that they once had, so that an
 * old pipeline's relative paths lead to the old contents. */
#ifndef HATS_JOURNAL_MIRROR_H
#define HATS_JOURNAL_MIRROR_H

#include "base/arena.h"
#include "base/scratch.h"

/* Starts as {0}. */
typedef struct {
    const char *root; /* NULL until something is placed */
    hats_scratch_directory scratch;
    hats_arena arena;
} hats_mirror;

/* Where `path` lies in the mirror, with the directories above it made. It never leads outside,
 * whatever `path` is. NULL on failure. */
HATS_MUST_USE const char *hats_mirror_place(hats_mirror *mirror, const char *path,
                                            hats_error *error);

/* Puts `contents` there, unless something is there already. Returns the same. */
HATS_MUST_USE const char *hats_mirror_write(hats_mirror *mirror, const char *path,
                                            hats_bytes contents, hats_error *error);

/* Puts a link to the real file there, unless something is there already. */
HATS_MUST_USE bool hats_mirror_link(hats_mirror *mirror, const char *path, hats_error *error);
void hats_mirror_remove(hats_mirror *mirror);

#endif
