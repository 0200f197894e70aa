/* Reading files whole, and writing them so that a crash or a full disk loses nothing.
 * Every message names the file. */
#ifndef HATS_BASE_FILE_H
#define HATS_BASE_FILE_H

#include "base/buffer.h"
#include "base/error.h"

/* Says, from errno, why `action` on `path` failed. Always false. */
bool hats_cannot(hats_error *error, const char *path, const char *action);

/* Appends a file or pipe of at most `limit` bytes to `out`. */
HATS_MUST_USE bool hats_file_read(const char *path, size_t limit, hats_buffer *out,
                                  hats_error *error);
HATS_MUST_USE bool hats_fd_read_all(int fd, const char *name, size_t limit, hats_buffer *out,
                                    hats_error *error);

/* The error that those two give for a larger one. Always false. */
bool hats_fail_larger_than(hats_error *error, const char *name, size_t limit);

/* Reads until `size` bytes or the end; `*got` is less than `size` only at the end. */
HATS_MUST_USE bool hats_fd_read(int fd, const char *name, void *out, size_t size, size_t *got,
                                hats_error *error);
HATS_MUST_USE bool hats_fd_read_at(int fd, const char *name, uint64_t offset, void *out,
                                   size_t size, size_t *got, hats_error *error);
HATS_MUST_USE bool hats_fd_write(int fd, const char *name, const void *data, size_t size,
                                 hats_error *error);

/* Opens an unlinked file in TMPDIR, or /tmp, for reading and writing. */
HATS_MUST_USE bool hats_scratch_open(int *fd, hats_error *error);

/* A file that appears under its name whole or not at all. Write to `fd`, then commit. Where the
 * system allows, it has no name until then, so that even kill -9 leaves nothing behind. */
typedef struct {
    int fd;
    char *path;
    char *temporary;  /* its name so far, or NULL */
    bool is_in_place; /* also after a commit that failed only to sync the directory */
} hats_new_file;

typedef enum {
    HATS_KEEP_EXISTING, /* committing fails if the name is taken, even by a racing writer */
    HATS_REPLACE_EXISTING,
} hats_overwrite;

/* `mode` is reduced by the umask. A name that a link, device or directory has is refused, since
 * committing would replace that itself. Call hats_new_file_close after, whatever this returns. */
HATS_MUST_USE bool hats_new_file_open(hats_new_file *file, const char *path, uint32_t mode,
                                      hats_error *error);

/* Syncs the contents, gives them their name, and syncs the directory. */
HATS_MUST_USE bool hats_new_file_commit(hats_new_file *file, hats_overwrite overwrite,
                                        hats_error *error);

/* Does ahead of a commit all that needs room on the disk: syncs the contents and sets `temporary`.
 * With a `name`, which is in the same directory, they are found there even after a power cut. */
HATS_MUST_USE bool hats_new_file_stage(hats_new_file *file, const char *name, hats_error *error);

/* Removes what was not committed. Accepts a zeroed struct. */
void hats_new_file_close(hats_new_file *file);

/* Open, write, commit and close in one. */
HATS_MUST_USE bool hats_file_write(const char *path, hats_bytes contents, uint32_t mode,
                                   hats_overwrite overwrite, hats_error *error);

/* Makes a name that was given to a file or a directory, or taken from it, survive a power cut. */
bool hats_sync_directory_of(const char *path, hats_error *error);

/* Appends the directory part of `path` with its final slash, or nothing for a bare name. */
void hats_path_append_directory(hats_buffer *out, const char *path);

#endif
