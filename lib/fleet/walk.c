/* A directory may itself be one piece of evidence, as a Matrix run is. Its files are then parts of
 * it, and only those that are plainly bundles are inputs of their own. */
#include "fleet/walk.h"

#include "fleet/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hats_inputs *inputs;
    hats_buffer path;
    json_t *visited;   /* a set of directories, since links can form loops */
    hats_buffer links; /* to directories, each with a NUL; they go last, so that real names win */
    struct stat outputs[2];
    bool has_seen_part; /* a file of a kind that is no bundle, within evidence */
    hats_error *error;
} walker;

static bool walk_directory(walker *w, const struct stat *directory, bool is_within_evidence);

static const char *here(const walker *w) {
    return hats_buffer_text(&w->path);
}

static bool add_problem(walker *w, const char *what, const char *cause) {
    hats_error problem;
    hats_error_set(&problem, false, 0, 0, "%s: %s%s", here(w), what, cause);
    return hats_inputs_push(w->inputs, here(w), 0, problem.message, w->error);
}

static bool pass_over(walker *w) {
    hats_inputs *inputs = w->inputs;
    if (inputs->passed_over++ == 0) {
        inputs->first_passed_over = hats_arena_text(&inputs->arena, here(w));
    }
    return inputs->first_passed_over != NULL || hats_out_of_memory(w->error);
}

/* What cannot be opened, or fits two kinds, has none here; verifying it will say why. */
static bool recognise(const walker *w, const hats_kind **kind) {
    const int fd = open(here(w), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *kind = NULL;
    if (fd < 0) {
        return true;
    }
    const bool is_clear =
        hats_kinds_recognise(w->inputs->kinds, fd, here(w), UINT64_MAX, kind, w->error);
    close(fd);
    return is_clear || !w->error->is_fault;
}

/* A log in JSON is told by the bundle that lies beside it. */
static bool has_own_bundle(const walker *w) {
    static const char *const suffixes[] = {".hats.json", ".hats.json.gz", ".hats.json.zst"};
    const size_t sizes[] = {w->path.size, hats_name_unpacked(hats_buffer_bytes(&w->path)).size};
    char bundle[8192];
    for (size_t i = 0; i < 2 * HATS_COUNT(suffixes); i++) {
        snprintf(bundle, sizeof bundle, "%.*s%s", (int)sizes[i % 2], here(w), suffixes[i / 2]);
        if (access(bundle, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_output(const walker *w, const struct stat *file) {
    bool found = false;
    for (size_t i = 0; i < HATS_COUNT(w->outputs); i++) {
        found |= S_ISREG(w->outputs[i].st_mode) && w->outputs[i].st_dev == file->st_dev &&
                 w->outputs[i].st_ino == file->st_ino;
    }
    return found;
}

static bool take_file(walker *w, hats_bytes name, const struct stat *file,
                      bool is_within_evidence) {
    const bool is_sealed = hats_name_is_sealed(name);
    if (is_output(w, file)) {
        return true;
    }
    if (!hats_name_may_be_bundle(name)) {
        return is_within_evidence || pass_over(w);
    }
    if (!S_ISREG(file->st_mode)) {
        return add_problem(w, "this is a pipe, socket or device, not a file; move it away", "");
    }
    if (!is_sealed && (is_within_evidence || has_own_bundle(w))) {
        const hats_kind *kind = NULL;
        if (!recognise(w, &kind)) {
            return false;
        }
        w->has_seen_part |= kind != NULL && !kind->is_bundle;
        const bool is_packed = hats_name_unpacked(name).size < name.size;
        if ((kind == NULL || !kind->is_bundle) && !(is_packed && !has_own_bundle(w))) {
            return is_within_evidence || pass_over(w);
        }
    }
    return hats_inputs_push(w->inputs, here(w), (uint64_t)file->st_size, NULL, w->error);
}

/* A link to nowhere may have stood for a directory of bundles, so it is never passed over. */
static bool take_entry(walker *w, const char *name, bool is_within_evidence) {
    struct stat file;
    if (stat(here(w), &file) != 0) {
        const int cause = errno;
        const bool has_vanished = cause == ENOENT && lstat(here(w), &file) != 0;
        if (name[0] == '.' || (has_vanished && !hats_name_may_be_bundle(hats_bytes_of(name)))) {
            return pass_over(w);
        }
        return add_problem(w, "cannot open: ", strerror(cause));
    }
    if (!S_ISDIR(file.st_mode)) {
        return take_file(w, hats_bytes_of(name), &file, is_within_evidence);
    }
    struct stat link;
    if (name[0] == '.') {
        return pass_over(w);
    }
    if (!is_within_evidence && lstat(here(w), &link) == 0 && S_ISLNK(link.st_mode)) {
        hats_buffer_append(&w->links, here(w), w->path.size + 1);
        return !w->links.failed || hats_out_of_memory(w->error);
    }
    return walk_directory(w, &file, is_within_evidence);
}

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void enter(walker *w, const char *name) {
    if (strcmp(here(w), ".") == 0) {
        hats_buffer_truncate(&w->path, 0);
        hats_name_normalise(&w->path, name);
    } else {
        hats_buffer_printf(&w->path, "%s%s", strcmp(here(w), "/") != 0 ? "/" : "", name);
    }
}

static bool take_entries(walker *w, bool is_within_evidence) {
    struct dirent **entries = NULL;
    const int count = scandir(here(w), &entries, is_entry, compare_entries);
    if (count < 0) {
        return errno == ENOMEM ? hats_out_of_memory(w->error)
                               : add_problem(w, "cannot list: ", strerror(errno));
    }
    const size_t size = strcmp(here(w), ".") != 0 ? w->path.size : 0;
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (ok) {
            enter(w, entries[i]->d_name);
            ok = w->path.failed ? hats_out_of_memory(w->error)
                                : take_entry(w, entries[i]->d_name, is_within_evidence);
            hats_buffer_truncate(&w->path, size);
            hats_buffer_append_text(&w->path, size == 0 ? "." : "");
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* For a directory in which bundles were found. A pattern that describes the directory above the
 * evidence also fits one that holds much else, and one for JSON files fits bundles named by date.
 */
static bool fits_by_chance(const walker *w, const hats_kind *kind) {
    const char *pattern = kind->directory_has->text;
    return strstr(pattern, "*/") != NULL ||
           (hats_name_may_be_bundle(hats_bytes_of(pattern)) && !w->has_seen_part);
}

static bool take_evidence(walker *w, const hats_kind *kind) {
    hats_inputs *inputs = w->inputs;
    const size_t before = inputs->count;
    json_t *visited = w->visited;
    w->visited = json_object();
    w->has_seen_part = false;
    const bool ok = w->visited != NULL ? take_entries(w, true) : hats_out_of_memory(w->error);
    json_decref(w->visited);
    w->visited = visited;
    if (ok && inputs->count > before && fits_by_chance(w, kind)) {
        inputs->count = before;
        return take_entries(w, false);
    }
    return ok && hats_inputs_push(inputs, here(w), 0, NULL, w->error);
}

static bool walk_directory(walker *w, const struct stat *directory, bool is_within_evidence) {
    char identity[48];
    const hats_kind *kind = NULL;
    snprintf(identity, sizeof identity, "%" PRIx64 ":%" PRIx64, (uint64_t)directory->st_dev,
             (uint64_t)directory->st_ino);
    if (json_object_get(w->visited, identity) != NULL) {
        return true;
    }
    if (json_object_set_new(w->visited, identity, json_true()) != 0) {
        return hats_out_of_memory(w->error);
    }
    if (!is_within_evidence && !recognise(w, &kind)) {
        return false;
    }
    return kind != NULL ? take_evidence(w, kind) : take_entries(w, is_within_evidence);
}

/* The first of the `links` is the directory that was named. */
static bool follow_links(walker *w) {
    bool ok = (w->visited != NULL && !w->links.failed) || hats_out_of_memory(w->error);
    for (size_t next = 0; ok && next < w->links.size;) {
        struct stat directory = {0};
        hats_buffer_truncate(&w->path, 0);
        hats_buffer_append_text(&w->path, hats_buffer_text(&w->links) + next);
        next += w->path.size + 1;
        (void)stat(here(w), &directory);
        ok = w->path.failed ? hats_out_of_memory(w->error) : walk_directory(w, &directory, false);
    }
    return ok;
}

bool hats_walk(hats_inputs *inputs, const char *path, hats_error *error) {
    walker w = {.inputs = inputs, .visited = json_object(), .error = error};
    const size_t before = inputs->count;
    (void)fstat(STDOUT_FILENO, &w.outputs[0]);
    (void)stat(inputs->output != NULL ? inputs->output : "", &w.outputs[1]);
    hats_buffer_append(&w.links, path, strlen(path) + 1);
    bool ok = follow_links(&w);
    if (ok && inputs->count == before) {
        hats_error problem;
        hats_error_set(&problem, false, 0, 0,
                       "%s: no bundle was found in this directory; those named *.json, *.json.gz "
                       "and *.json.zst are taken",
                       path);
        ok = hats_inputs_push(inputs, path, 0, problem.message, error);
    }
    inputs->opened_directories +=
        ok && (inputs->count > before + 1 || strcmp(inputs->items[before].path, path) != 0);
    json_decref(w.visited);
    hats_buffer_free(&w.links);
    hats_buffer_free(&w.path);
    return ok;
}
