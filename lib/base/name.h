/* The suffixes of files' names, which match in any case. */
#ifndef HATS_BASE_NAME_H
#define HATS_BASE_NAME_H

#include "base/bytes.h"

/* True if `name` ended in `suffix`, which it then no longer does. */
static inline bool hats_name_strip(hats_bytes *name, const char *suffix) {
    const size_t size = strlen(suffix);
    const bool has_it =
        name->size >= size &&
        hats_bytes_is_any_case((hats_bytes){name->data + name->size - size, size}, suffix);
    name->size -= has_it ? size : 0;
    return has_it;
}

static inline bool hats_name_ends_with(hats_bytes name, const char *suffix) {
    return hats_name_strip(&name, suffix);
}

/* What a file's name may end with when it is kept as it is, or packed. */
static const char *const hats_packed_suffixes[] = {"", ".gz", ".zst"};

/* `name` without the suffix of a packed file. */
static inline hats_bytes hats_name_unpacked(hats_bytes name) {
    for (size_t i = 1; i < HATS_COUNT(hats_packed_suffixes); i++) {
        if (hats_name_strip(&name, hats_packed_suffixes[i])) {
            break;
        }
    }
    return name;
}

/* A companion of a file is named: this much of the file's path, its own suffix, and `ending`. */
typedef struct {
    int stem_size;
    const char *ending;
} hats_companion_name;

/* The names to try, in order, for a companion of `path`. False past the last. */
static inline bool hats_companion_name_at(const char *path, bool may_be_packed, size_t index,
                                          hats_companion_name *name) {
    const size_t sizes[] = {strlen(path), hats_name_unpacked(hats_bytes_of(path)).size};
    const size_t stems = sizes[0] != sizes[1] ? 2 : 1;
    if (index / stems >= (may_be_packed ? HATS_COUNT(hats_packed_suffixes) : 1)) {
        return false;
    }
    *name = (hats_companion_name){(int)sizes[index % stems], hats_packed_suffixes[index / stems]};
    return true;
}

#endif
