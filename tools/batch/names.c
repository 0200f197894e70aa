#include "names.h"

#include <sys/stat.h>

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

/* True if `name` ended in `suffix`, which it then no longer does. */
static bool strip(hats_bytes *name, const char *suffix) {
    const size_t size = strlen(suffix);
    const bool has_it =
        name->size >= size &&
        hats_bytes_is_any_case((hats_bytes){name->data + name->size - size, size}, suffix);
    name->size -= has_it ? size : 0;
    return has_it;
}

hats_bytes hats_name_unpacked(hats_bytes name) {
    (void)(strip(&name, ".gz") || strip(&name, ".zst"));
    return name;
}

bool hats_name_is_sealed(hats_bytes name) {
    name = hats_name_unpacked(name);
    return strip(&name, ".hats.json");
}

bool hats_name_is_archive(hats_bytes name) {
    return strip(&name, ".tar.zst");
}

bool hats_name_may_be_bundle(hats_bytes name) {
    name = hats_name_unpacked(name);
    return !hats_bytes_start_with(name, "._") && strip(&name, ".json") && !strip(&name, ".pub");
}

/* Leaves the path of `name` + `suffix` in `log`, after `start`. Its status is 0 if it is absent. */
static struct stat look_up(hats_buffer *log, size_t start, const char *directory, hats_bytes name,
                           const char *suffix) {
    struct stat file;
    hats_buffer_truncate(log, start);
    const bool has_slash = directory[0] != '\0' && directory[strlen(directory) - 1] == '/';
    hats_buffer_printf(log, "%s%s%.*s%s", directory, has_slash ? "" : "/", (int)name.size,
                       (const char *)name.data, suffix);
    return !log->failed && stat(hats_buffer_text(log) + start, &file) == 0 ? file
                                                                           : (struct stat){0};
}

/* Up to and with its last slash. */
static hats_bytes folder_of(hats_bytes name) {
    while (name.size > 0 && name.data[name.size - 1] != '/') {
        name.size--;
    }
    return name;
}

static bool is_same_file(const struct stat *a, const char *path) {
    struct stat b;
    return stat(path, &b) == 0 && a->st_dev == b.st_dev && a->st_ino == b.st_ino;
}

/* The part of `name` after its first slash; false if it has none. */
static bool drop_first_part(hats_bytes *name) {
    const uint8_t *slash = memchr(name->data, '/', name->size);
    hats_bytes dropped;
    return slash != NULL && hats_take(name, (size_t)(slash - name->data) + 1, &dropped);
}

static bool climbs(hats_bytes name) {
    return hats_bytes_start_with(name, "../") || memmem(name.data, name.size, "/../", 4) != NULL;
}

bool hats_find_log(const char *directory, const char *bundle, hats_buffer *log, hats_error *error) {
    const size_t start = log->size;
    hats_bytes name = hats_name_unpacked(hats_bytes_of(bundle));
    if (!strip(&name, ".hats.json") && !strip(&name, ".json")) {
        return hats_fail(
            error,
            "%s: this is not named LOG.hats.json, so its log cannot be found in \"%s\"; "
            "give the log itself with --payloads",
            bundle, directory);
    }
    /* Logs in different folders often share a name, so a lost one must not be stood in for. */
    hats_bytes wanted = name;
    const char *ending = bundle + name.size;
    bool has_passed_bundle = false;
    do {
        if (climbs(name)) {
            continue;
        }
        const struct stat beside = look_up(log, start, directory, name, ending);
        if (has_passed_bundle && beside.st_mode != 0) {
            name = wanted;
            break; /* bundles lie beside their logs here, and this log has its own */
        }
        if (S_ISREG(look_up(log, start, directory, name, "").st_mode) ||
            S_ISREG(look_up(log, start, directory, name, ".gz").st_mode)) {
            return true;
        }
        if (beside.st_mode != 0 && is_same_file(&beside, bundle)) {
            has_passed_bundle = true;
            wanted = name;
        } else if (S_ISDIR(look_up(log, start, directory, folder_of(name), "").st_mode)) {
            break;
        }
    } while (drop_first_part(&name));
    return log->failed
               ? hats_out_of_memory(error)
               : hats_fail(error,
                           "%s: its log \"%.*s\" is not in \"%s\"; put it there, or verify this "
                           "bundle without --payloads",
                           bundle, (int)name.size, (const char *)name.data, directory);
}
