/* Putting a bundle or a key pair in place: whole or not at all, and one writer at a time. */
#ifndef HATS_SEAL_PRODUCER_OUTPUT_H
#define HATS_SEAL_PRODUCER_OUTPUT_H

#include "base/file.h"

/* Fails at once if committing would: `path` exists and may not be replaced, or is no regular file.
 */
HATS_MUST_USE bool hats_output_check_name(const char *path, hats_overwrite overwrite,
                                          hats_error *error);

/* Where an output of that name goes: for a symbolic link, to what it points at. Free it. */
HATS_MUST_USE char *hats_output_place(const char *path, hats_error *error);

/* hats_new_file_open at that place. Call hats_new_file_close whatever this returns. */
HATS_MUST_USE bool hats_output_open(hats_new_file *file, const char *path, uint32_t mode,
                                    hats_error *error);

/* hats_new_file_commit, with an error that says if the file is in place all the same. */
HATS_MUST_USE bool hats_output_commit(hats_new_file *file, hats_overwrite overwrite,
                                      hats_error *error);

/* Opens the file that has the name now, and holds it against other callers until `*fd` is closed.
 * `waiting`, unless NULL, is called if one of them is first. `*fd` is -1 if there is no such file.
 */
HATS_MUST_USE bool hats_output_lock(const char *path, int *fd, void (*waiting)(void *context),
                                    void *context, hats_error *error);

#endif
