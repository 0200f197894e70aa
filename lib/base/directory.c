#include "base/directory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool hats_list_directory(const char *path, hats_directory_list *listing) {
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_entry, compare_entries);
    *listing =
        count >= 0 ? (hats_directory_list){entries, (size_t)count} : (hats_directory_list){0};
    return count >= 0;
}

void hats_directory_list_free(hats_directory_list *listing) {
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->entries[i]);
    }
    free((void *)listing->entries);
    *listing = (hats_directory_list){0};
}

char *hats_path_join(hats_arena *arena, const char *directory, const char *name) {
    size_t size = strlen(directory);
    while (size > 0 && directory[size - 1] == '/') {
        size--;
    }
    const size_t room = size + strlen(name) + 2;
    char *path = hats_arena_alloc(arena, room);
    if (path != NULL) {
        (void)snprintf(path, room, "%.*s/%s", (int)size, directory, name);
    }
    return path;
}
