/* A directory's names, in an order that no locale or file system changes. */
#ifndef HATS_BASE_DIRECTORY_H
#define HATS_BASE_DIRECTORY_H

#include "base/arena.h"

#include <dirent.h>

/* Without "." and "..", and sorted by the bytes of their names. */
typedef struct {
    struct dirent **entries;
    size_t count;
} hats_directory_list;

/* On failure errno says why, and the listing is empty. Either way it may be freed. */
HATS_MUST_USE bool hats_list_directory(const char *path, hats_directory_list *listing);
void hats_directory_list_free(hats_directory_list *listing);

/* DIRECTORY/NAME with one slash between, in `arena`. NULL if memory runs out. */
HATS_MUST_USE char *hats_path_join(hats_arena *arena, const char *directory, const char *name);

#endif
