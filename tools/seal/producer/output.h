/* Putting a bundle or a key pair in place: whole or not at all, and one writer at a time. */
#ifndef HATS_SEAL_PRODUCER_OUTPUT_H
#define HATS_SEAL_PRODUCER_OUTPUT_H

#include "base/file.h"

#include <sys/stat.h>

/* Starts as {0}. Write to `file.fd`. */
typedef struct {
    hats_new_file file;
    bool is_in_place;
} hats_output;

/* Fails at once if committing would: `path` exists and may not be replaced, or is no regular file.
 */
HATS_MUST_USE bool hats_output_check_name(const char *path, hats_overwrite overwrite,
                                          hats_error *error);

/* If `path` is a symbolic link, what it points at is replaced. Close it whatever this returns. */
HATS_MUST_USE bool hats_output_open(hats_output *output, const char *path, uint32_t mode,
                                    hats_error *error);
HATS_MUST_USE bool hats_output_commit(hats_output *output, hats_overwrite overwrite,
                                      hats_error *error);

/* Commits, and writes a secret that belongs with it with mode 0600. If either cannot be written,
 * both names keep what they had. */
HATS_MUST_USE bool hats_output_commit_with_secret(hats_output *output, const char *secret_path,
                                                  hats_bytes secret, hats_overwrite overwrite,
                                                  hats_error *error);
void hats_output_close(hats_output *output);

/* Opens the file that has the name now, and holds it against other callers until `*fd` is closed.
 * `waiting` is called if one of them is first. `*fd` is -1 if there is no such file. */
HATS_MUST_USE bool hats_output_lock(const char *path, int *fd, void (*waiting)(void *context),
                                    void *context, hats_error *error);

/* Whether `path` leads to this file, by whatever links. */
bool hats_path_is_file(const char *path, const struct stat *file);
bool hats_paths_are_one_file(const char *path, const char *other);

#endif
