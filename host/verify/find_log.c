/* From a bundle's name to its log in a directory of logs. */
#include "verify.h"

#include "base/name.h"
#include "base/same_file.h"
#include "host/client/problem.h"

#include <sys/stat.h>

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

/* The part of `name` after its first slash; false if it has none. */
static bool drop_first_part(hats_bytes *name) {
    const uint8_t *slash = memchr(name->data, '/', name->size);
    hats_bytes dropped;
    return slash != NULL && hats_take(name, (size_t)(slash - name->data) + 1, &dropped);
}

static bool climbs(hats_bytes name) {
    return hats_bytes_start_with(name, "../") || memmem(name.data, name.size, "/../", 4) != NULL;
}

static bool is_log(hats_buffer *log, size_t start, const char *directory, hats_bytes name) {
    for (size_t i = 0; i < HATS_COUNT(hats_packed_suffixes); i++) {
        if (S_ISREG(look_up(log, start, directory, name, hats_packed_suffixes[i]).st_mode)) {
            return true;
        }
    }
    return false;
}

/* Whether the bundle itself lies beneath `directory`, with its log beside it. */
static bool is_beside(hats_buffer *log, size_t start, const char *directory, const char *bundle,
                      hats_bytes name) {
    const char *ending = bundle + name.size;
    do {
        const struct stat file = look_up(log, start, directory, name, ending);
        if (!climbs(name) && file.st_mode != 0 && hats_path_is_file(bundle, &file) &&
            is_log(log, start, directory, name)) {
            return true;
        }
    } while (drop_first_part(&name));
    return false;
}

bool hats_find_log(const char *option, const char *directory, const char *bundle, hats_buffer *log,
                   hats_error *error) {
    const size_t start = log->size;
    hats_bytes name = hats_name_unpacked(hats_bytes_of(bundle));
    if (!hats_name_strip(&name, HATS_BUNDLE_SUFFIX) && !hats_name_strip(&name, ".json")) {
        return hats_fail(
            error,
            "%s: this is not named LOG.hats.json, so its log cannot be found in \"%s\"; "
            "give the log itself with --%s",
            bundle, directory, option);
    }
    if (is_beside(log, start, directory, bundle, name)) {
        return true;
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
        if (is_log(log, start, directory, name)) {
            return true;
        }
        if (beside.st_mode != 0 && hats_path_is_file(bundle, &beside)) {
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
                           "bundle without --%s",
                           bundle, (int)name.size, (const char *)name.data, directory, option);
}

char *hats_log_of_bundle(const char *directory, const char *bundle, hats_problem *problem) {
    const hats_parameter *option = hats_find_option(NULL, NULL, HATS_PARAMETER_LOG);
    hats_buffer log = {0};
    hats_error error;
    if (!hats_find_log(option != NULL ? option->name : "", directory, bundle, &log, &error)) {
        hats_problem_from(problem, &error);
        hats_buffer_free(&log);
    }
    return (char *)log.data;
}
