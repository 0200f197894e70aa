#include "confine.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <hats/stage.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Follows no link, so that one put there after the path was resolved cannot lead out. Closes `fd`.
 */
static int walk(int fd, char *relative) {
    char *rest = NULL;
    for (char *name = strtok_r(relative, "/", &rest); name != NULL && fd >= 0;
         name = strtok_r(NULL, "/", &rest)) {
        const int next =
            openat(fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        close(fd);
        fd = next;
    }
    return fd;
}

bool hats_open_inside(const char *directory, const char *inside, bool wants_directory, int *fd,
                      hats_error *error) {
    char root[PATH_MAX], joined[2 * PATH_MAX], resolved[PATH_MAX];
    *fd = realpath(directory, root) != NULL ? open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (*fd < 0) {
        return hats_fail(error, "%s: cannot open as a directory: %s", directory, strerror(errno));
    }
    const size_t root_size = strcmp(root, "/") == 0 ? 0 : strlen(root);
    const int size = snprintf(joined, sizeof joined, "%s/%s", root, inside);
    const bool is_inside = inside[0] != '/' && size > 0 && (size_t)size < sizeof joined &&
                           realpath(joined, resolved) != NULL &&
                           strncmp(resolved, root, root_size) == 0 &&
                           (resolved[root_size] == '/' || resolved[root_size] == '\0');
    if (is_inside) {
        *fd = walk(*fd, resolved + root_size);
    }
    struct stat status;
    if (*fd >= 0 && (!is_inside || fstat(*fd, &status) != 0 ||
                     !(wants_directory ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode)))) {
        close(*fd);
        *fd = -1;
    }
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const hats_value *)a)->as.text, ((const hats_value *)b)->as.text);
}

static bool collect_names(DIR *directory, hats_arena *arena, hats_buffer *items,
                          hats_error *error) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (entry == NULL) {
            return errno == 0 || hats_fail(error, "cannot list a directory: %s", strerror(errno));
        }
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) {
            continue;
        }
        struct stat status;
        const bool is_directory =
            entry->d_type != DT_REG &&
            fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode);
        char name[sizeof entry->d_name + 1];
        snprintf(name, sizeof name, "%s%s", entry->d_name, is_directory ? "/" : "");
        const hats_value item = hats_make_text(hats_arena_text(arena, name));
        hats_buffer_append(items, &item, sizeof item);
        if (items->failed || !hats_is_present(&item)) {
            return hats_out_of_memory(error);
        }
    }
}

bool hats_list_names(int fd, hats_arena *arena, hats_value *names, hats_error *error) {
    DIR *directory = fdopendir(fd);
    if (directory == NULL) {
        close(fd);
        return hats_out_of_memory(error);
    }
    hats_buffer items = {0};
    bool ok = collect_names(directory, arena, &items, error);
    closedir(directory);
    void *sorted = hats_arena_copy(arena, items.data, items.size);
    ok = ok && (sorted != NULL || hats_out_of_memory(error));
    if (ok) {
        *names = hats_make_list(sorted, items.size / sizeof(hats_value));
        qsort(sorted, names->size, sizeof(hats_value), compare_names);
    }
    hats_buffer_free(&items);
    return ok;
}
