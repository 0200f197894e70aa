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
    hats_companion_name tried;
    char bundle[8192];
    for (size_t i = 0; hats_companion_name_at(path, true, i, &tried); i++) {
        snprintf(bundle, sizeof bundle, "%.*s" HATS_BUNDLE_SUFFIX "%s", tried.stem_size, path,
                 tried.ending);
        if (access(bundle, F_OK) == 0) {
            return true;
        }
    }
    return false;
}
