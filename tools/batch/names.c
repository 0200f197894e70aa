#include "names.h"

#include <hats/hats.h>
#include <stdio.h>
#include <unistd.h>

void hats_name_normalise(hats_buffer *out, const char *path) {
    const size_t start = out->size;
    const bool is_absolute = path[0] == '/';
    for (size_t size = 0; *path != '\0'; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        if (size > 1 || (size == 1 && path[0] != '.')) {
            hats_buffer_append_text(out, is_absolute || out->size > start ? "/"
                                         : path[0] == '-'                 ? "./"
                                                                          : "");
            hats_buffer_append(out, path, size);
        }
    }
    if (out->size == start) {
        hats_buffer_append_text(out, is_absolute ? "/" : ".");
    }
}

bool hats_name_is_sealed(hats_bytes name) {
    name = hats_name_unpacked(name);
    return hats_name_strip(&name, HATS_BUNDLE_SUFFIX);
}

bool hats_name_may_be_bundle(hats_bytes name) {
    name = hats_name_unpacked(name);
    return !hats_bytes_start_with(name, "._") && hats_name_strip(&name, ".json") &&
           !hats_name_strip(&name, ".pub");
}

bool hats_name_is_key_or_seed(hats_bytes name) {
    return hats_name_ends_with(name, ".pub.json") || hats_name_ends_with(name, ".key") ||
           hats_name_ends_with(name, ".json.seed");
}

bool hats_has_own_bundle(const char *path) {
    const size_t sizes[] = {strlen(path), hats_name_unpacked(hats_bytes_of(path)).size};
    char bundle[8192];
    for (size_t i = 0; i < 2 * HATS_COUNT(hats_packed_suffixes); i++) {
        snprintf(bundle, sizeof bundle, "%.*s" HATS_BUNDLE_SUFFIX "%s", (int)sizes[i % 2], path,
                 hats_packed_suffixes[i / 2]);
        if (access(bundle, F_OK) == 0) {
            return true;
        }
    }
    return false;
}
