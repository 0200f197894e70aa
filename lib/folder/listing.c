/* The names in a folder, and the search for folders by what they hold. */
#include "folder/folder.h"

#include "folder/confine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hats_arena *arena;
    hats_buffer items; /* const char * */
} gathered;

static void gather(gathered *names, const char *name, size_t size) {
    const char *kept = hats_arena_copy(names->arena, name, size);
    hats_buffer_append(&names->items, &kept, sizeof kept);
    names->items.failed |= kept == NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool settle(const gathered *from, hats_names *names, hats_error *error) {
    void *items = hats_arena_copy(from->arena, from->items.data, from->items.size);
    if (items == NULL || from->items.failed) {
        return hats_out_of_memory(error);
    }
    *names = (hats_names){items, from->items.size / sizeof(const char *)};
    qsort(items, names->count, sizeof(const char *), compare_names);
    return true;
}

static bool read_names(DIR *directory, gathered *names, hats_error *error) {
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
        hats_buffer name = {0};
        hats_buffer_printf(&name, "%s%s", entry->d_name, is_directory ? "/" : "");
        gather(names, hats_buffer_text(&name), name.size);
        names->items.failed |= name.failed;
        hats_buffer_free(&name);
    }
}

static bool list_directory(const hats_folder *folder, const char *inside, gathered *names,
                           bool *is_there, hats_error *error) {
    int fd = -1;
    if (!hats_open_inside(folder->path, inside, true, &fd, error)) {
        return false;
    }
    *is_there = fd >= 0;
    if (!*is_there) {
        return true;
    }
    DIR *directory = fdopendir(fd);
    if (directory == NULL) {
        close(fd);
        return hats_out_of_memory(error);
    }
    const bool ok = read_names(directory, names, error);
    closedir(directory);
    return ok;
}

/* A folder need have no member of its own. False if nothing is in it either. */
static bool list_zipped(const hats_folder *folder, const char *inside, gathered *names) {
    const hats_zip *zip = folder->zip;
    const bool lacks_slash = inside[0] != '\0' && inside[strlen(inside) - 1] != '/';
    char start[HATS_ZIP_MAX_NAME + 1], past[HATS_ZIP_MAX_NAME + 1];
    const int size =
        snprintf(start, sizeof start, "%s%s%s", folder->within, inside, lacks_slash ? "/" : "");
    if (size < 0 || size > HATS_ZIP_MAX_NAME) {
        return false;
    }
    bool is_there = size == 0;
    for (size_t at = hats_zip_seek(zip, start);
         at < zip->count && strncmp(zip->members[at].name, start, (size_t)size) == 0;) {
        const char *name = zip->members[at].name + size;
        const int length = (int)strcspn(name, "/");
        const bool is_folder = name[length] == '/';
        is_there = true;
        if (name[0] != '\0' && strcmp(name, "./") != 0) {
            gather(names, name, (size_t)length + is_folder);
        }
        if (is_folder) { /* "0" is the character after "/" */
            (void)snprintf(past, sizeof past, "%.*s0", size + length, zip->members[at].name);
        }
        at = is_folder ? hats_zip_seek(zip, past) : at + 1;
    }
    return is_there;
}

bool hats_folder_list(const hats_folder *folder, const char *inside, hats_arena *arena,
                      hats_names *names, hats_error *error) {
    gathered found = {.arena = arena};
    bool is_there = folder->zip != NULL && list_zipped(folder, inside, &found);
    *names = (hats_names){0};
    const bool ok =
        (folder->zip != NULL || list_directory(folder, inside, &found, &is_there, error)) &&
        (!is_there || settle(&found, names, error));
    hats_buffer_free(&found.items);
    return ok;
}

typedef struct {
    const hats_folder *folder;
    hats_name_test *is_sign;
    const void *context;
    hats_buffer path;  /* of the folder in hand, with a slash at its end */
    size_t own_length; /* of that of `folder` */
    gathered found;
} search;

static bool has_sign(const search *s, const hats_names *names) {
    bool is_found = false;
    for (size_t i = 0; i < names->count && !is_found; i++) {
        is_found = s->is_sign(s->context, names->items[i]);
    }
    return is_found;
}

/* `path` names what the listing did not call a folder. If it leads to one, it is a link. */
static bool try_link(search *s, hats_arena *arena, hats_error *error) {
    const hats_folder target = {.path = hats_buffer_text(&s->path), .fd = -1};
    struct stat status;
    hats_names names = {0};
    if (s->folder->zip != NULL || stat(target.path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return true;
    }
    const bool ok = hats_folder_list(&target, "", arena, &names, error);
    if (ok && has_sign(s, &names)) {
        gather(&s->found, target.path, s->path.size);
    }
    return ok;
}

/* The depth is bounded by the length that a path may have. */
static bool search_folder(search *s, hats_error *error) {
    hats_arena arena = {0};
    hats_names names = {0};
    const size_t length = s->path.size;
    bool ok = !s->path.failed || hats_out_of_memory(error);
    ok = ok && hats_folder_list(s->folder, hats_buffer_text(&s->path) + s->own_length, &arena,
                                &names, error);
    if (ok && names.items == NULL) {
        ok = hats_fail(error, "%s: cannot list this directory", hats_buffer_text(&s->path));
    }
    const bool is_found = ok && has_sign(s, &names);
    if (is_found) {
        gather(&s->found, hats_buffer_text(&s->path), length > 1 ? length - 1 : length);
    }
    for (size_t i = 0; ok && !is_found && i < names.count; i++) {
        if (names.items[i][0] != '.') {
            hats_buffer_append_text(&s->path, names.items[i]);
            ok = strchr(names.items[i], '/') != NULL ? search_folder(s, error)
                                                     : try_link(s, &arena, error);
            hats_buffer_truncate(&s->path, length);
        }
    }
    hats_arena_free(&arena);
    return ok && (!s->path.failed || hats_out_of_memory(error));
}

bool hats_folder_find(const hats_folder *folder, hats_name_test *is_sign, const void *context,
                      hats_arena *arena, hats_names *paths, hats_error *error) {
    search s = {folder, is_sign, context, .found.arena = arena};
    size_t length = strlen(folder->path);
    while (length > 0 && folder->path[length - 1] == '/') {
        length--;
    }
    hats_buffer_append(&s.path, folder->path, length);
    hats_buffer_append_byte(&s.path, '/');
    s.own_length = length + 1;
    *paths = (hats_names){0};
    const bool ok = search_folder(&s, error) && settle(&s.found, paths, error);
    hats_buffer_free(&s.found.items);
    hats_buffer_free(&s.path);
    return ok;
}
