/* A directory's names, in an order that no locale or file system changes. */
#ifndef HATS_BASE_DIRECTORY_H
#define HATS_BASE_DIRECTORY_H

#include <dirent.h>

/* As scandir, without "." and "..", and sorted by their bytes. */
int hats_list_directory(const char *path, struct dirent ***entries);

#endif
