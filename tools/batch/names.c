#include "names.h"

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
    return hats_name_strip(&name, ".hats.json");
}

bool hats_name_may_be_bundle(hats_bytes name) {
    name = hats_name_unpacked(name);
    return !hats_bytes_start_with(name, "._") && hats_name_strip(&name, ".json") &&
           !hats_name_strip(&name, ".pub");
}
