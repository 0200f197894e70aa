/* Whether two names or descriptors lead to one file, by whatever links. */
#ifndef HATS_BASE_SAME_FILE_H
#define HATS_BASE_SAME_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

static inline bool hats_is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool hats_path_is_file(const char *path, const struct stat *file) {
    struct stat named;
    return stat(path, &named) == 0 && hats_is_same_file(&named, file);
}

static inline bool hats_fd_is_file(int fd, const struct stat *file) {
    struct stat opened;
    return fstat(fd, &opened) == 0 && hats_is_same_file(&opened, file);
}

static inline bool hats_paths_are_one_file(const char *path, const char *other) {
    struct stat file;
    return stat(other, &file) == 0 && hats_path_is_file(path, &file);
}

#endif
