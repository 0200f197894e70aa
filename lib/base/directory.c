#include "base/directory.h"

#include <string.h>

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

int hats_list_directory(const char *path, struct dirent ***entries) {
    return scandir(path, entries, is_entry, compare_entries);
}
