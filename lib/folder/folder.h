/* A folder to read from: a directory, or a folder in a ZIP file. The path of the second is
 * FILE.zip/FOLDER, or FILE.zip for the top one. Names may come from evidence: none leads out. */
#ifndef HATS_FOLDER_FOLDER_H
#define HATS_FOLDER_FOLDER_H

#include "base/buffer.h"
#include "base/source.h"
#include "zip/cache.h"
#include "zip/member.h"

/* Threads may share it. */
typedef struct {
    const char *path;                   /* borrowed */
    int fd;                             /* of a directory, or -1 to go by `path` alone */
    hats_zip *zip;                      /* NULL for a directory */
    char within[HATS_ZIP_MAX_NAME + 2]; /* what its members' names start with */
} hats_folder;

/* `cache` may be NULL. Call hats_folder_close afterwards, whatever this returns. */
HATS_MUST_USE bool hats_folder_open(hats_folder *folder, const char *path, hats_zip_cache *cache,
                                    hats_error *error);

/* The same for the folder `inside` of an open ZIP file, which it holds from now on. */
HATS_MUST_USE bool hats_folder_open_zipped(hats_folder *folder, const char *path, hats_zip *zip,
                                           const char *inside, hats_error *error);
/* Accepts a zeroed struct. */
void hats_folder_close(hats_folder *folder);

/* The length of the start of `path` that names a regular file; 0 if none does. */
size_t hats_path_file_length(const char *path);

typedef struct {
    const char **items; /* sorted by strcmp; NULL if there is no such folder */
    size_t count;
} hats_names;

/* What is in the folder `inside`, which may be "". A folder's name ends with "/". */
HATS_MUST_USE bool hats_folder_list(const hats_folder *folder, const char *inside,
                                    hats_arena *arena, hats_names *names, hats_error *error);

/* The folders that hold a name, as hats_folder_list gives it, for which `is_sign` is true. Their
 * paths start with the folder's own. It looks neither beneath such a folder, nor into one whose
 * name starts with a dot, and it follows a link only if that leads straight to such a folder. */
typedef bool hats_name_test(const void *context, const char *name);
HATS_MUST_USE bool hats_folder_find(const hats_folder *folder, hats_name_test *is_sign,
                                    const void *context, hats_arena *arena, hats_names *paths,
                                    hats_error *error);

/* A file being read from its start. Its name, and any ZIP file that has it, must outlive it. */
typedef struct {
    bool is_open;
    const char *name;
    int fd;
    hats_zip_reader zipped;
} hats_folder_file;

/* It is no failure if there is no regular file of this name that may be read. It is then not
 * `is_open`, and reads as empty. */
HATS_MUST_USE bool hats_folder_file_open(hats_folder_file *file, const hats_folder *folder,
                                         const char *name, hats_error *error);
hats_source hats_source_of_folder_file(hats_folder_file *file);
/* Accepts a zeroed struct. */
void hats_folder_file_close(hats_folder_file *file);

/* Reads up to `size` bytes from the start of a file. `*got` is 0 if it cannot be opened. */
HATS_MUST_USE bool hats_folder_peek(const hats_folder *folder, const char *name, void *out,
                                    size_t size, size_t *got, hats_error *error);

/* The same into `out`, in place of what that had. It stops once it has more than `limit` bytes. */
HATS_MUST_USE bool hats_folder_read(const hats_folder *folder, const char *name, size_t limit,
                                    hats_buffer *out, hats_error *error);

#endif
