/* A directory may itself be one piece of evidence, as a Matrix run is. Only the files that its
 * reader reads are then left to it, so that it cannot hide anything else that lies there. */
#include "walk.h"

#include "names.h"

#include "base/directory.h"
#include "base/same_file.h"
#include "export/export.h"
#include "json/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hats_inputs *inputs;
    hats_buffer path;
    json_t *visited;   /* a set of directories, since links can form loops */
    hats_buffer links; /* to directories, each with a NUL; they go last, so that real names win */
    struct stat output;
    bool is_among_logs; /* the directory being read is, or lies in, the directory of logs */
    size_t last_file;   /* the count of inputs after the last that is no directory of evidence */
    hats_error *error;
} walker;

/* The directory being read. */
typedef struct {
    const hats_kind *evidence; /* its kind, if it is evidence itself; or NULL */
    const hats_kind *outer;    /* its kind, if that tells of evidence beneath it; or NULL */
} place;

static bool walk_directory(walker *w, const struct stat *directory);

static const char *here(const walker *w) {
    return hats_buffer_text(&w->path);
}

static bool add_file(walker *w, uint64_t size, const char *problem) {
    w->last_file = w->inputs->count + 1;
    return hats_inputs_push(w->inputs, here(w), size, problem, w->error);
}

static bool add_problem(walker *w, const char *what, const char *cause) {
    hats_error problem;
    hats_error_set(&problem, false, 0, 0, "%s: %s%s", here(w), what, cause);
    return add_file(w, 0, problem.message);
}

static bool pass_over(walker *w) {
    hats_inputs *inputs = w->inputs;
    if (w->is_among_logs && !hats_name_is_key_or_seed(hats_buffer_bytes(&w->path))) {
        return true; /* it is either compared with its bundle, or named for having none */
    }
    if (inputs->passed_over++ == 0) {
        inputs->first_passed_over = hats_arena_text(&inputs->arena, here(w));
    }
    return inputs->first_passed_over != NULL || hats_out_of_memory(w->error);
}

/* What cannot be opened, or fits two kinds, has none here; verifying it will say why. */
static bool recognise(const walker *w, const char *path, const hats_kind **kind) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *kind = NULL;
    if (fd < 0) {
        return true;
    }
    hats_problem problem;
    const bool is_clear = hats_context_recognise(w->inputs->context, fd, path, kind, &problem);
    close(fd);
    *kind = is_clear ? *kind : NULL;
    return is_clear || problem.exit_code != HATS_EXIT_FAULT ||
           hats_error_of_problem(w->error, &problem);
}

static bool is_output(const walker *w, const struct stat *file) {
    return S_ISREG(w->output.st_mode) && hats_is_same_file(&w->output, file);
}

static bool is_part_of(const hats_kind *evidence, const char *name) {
    bool found = false;
    for (size_t i = 0; evidence != NULL && evidence->parts[i] != NULL; i++) {
        found |= fnmatch(evidence->parts[i], name, 0) == 0;
    }
    return found;
}

/* Damaged JSON may have been a bundle, but whole JSON of no kind is somebody's notes. */
static bool check_is_foreign(const walker *w, bool *is_foreign) {
    const hats_kind *kind = NULL;
    if (!recognise(w, here(w), &kind)) {
        return false;
    }
    hats_json_reader *json = hats_json_new(&(hats_json_options){.allow_repeated_members = true});
    hats_file_position position = {open(here(w), O_RDONLY | O_CLOEXEC), here(w), 0};
    hats_json_token token;
    hats_error cause = {.is_fault = json == NULL};
    *is_foreign = json != NULL && kind == NULL && position.fd >= 0;
    if (*is_foreign) {
        hats_json_start(json, hats_source_of_file(&position));
        *is_foreign = hats_json_next(json, &token, &cause) &&
                      hats_json_skip(json, &token, &cause) && hats_json_next(json, &token, &cause);
    }
    if (position.fd >= 0) {
        close(position.fd);
    }
    hats_json_free(json);
    return !cause.is_fault || hats_out_of_memory(w->error);
}

static bool take_file(walker *w, const char *name, const struct stat *file, const place *in) {
    const hats_kind *evidence = in->evidence;
    if (is_output(w, file)) {
        return true;
    }
    if (!hats_name_may_be_bundle(hats_bytes_of(name))) {
        return evidence != NULL || pass_over(w);
    }
    if (!S_ISREG(file->st_mode)) {
        return add_problem(w, "this is a pipe, socket or device, not a file; move it away", "");
    }
    const bool is_part = is_part_of(evidence, name) || strcmp(name, HATS_EXPORT_DESCRIPTION) == 0;
    if (!hats_name_is_sealed(hats_bytes_of(name)) && (is_part || hats_has_own_bundle(here(w)))) {
        const hats_kind *kind = NULL;
        if (!recognise(w, here(w), &kind)) {
            return false;
        }
        if (kind == NULL || !kind->is_bundle) {
            return is_part || pass_over(w);
        }
    }
    bool is_foreign = false;
    if ((evidence != NULL || in->outer != NULL) && !hats_name_is_sealed(hats_bytes_of(name)) &&
        !check_is_foreign(w, &is_foreign)) {
        return false;
    }
    return is_foreign ? pass_over(w) : add_file(w, (uint64_t)file->st_size, NULL);
}

/* A link to nowhere may have stood for a directory of bundles, so it is never passed over. */
static bool take_entry(walker *w, const char *name, const place *in) {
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
        return take_file(w, name, &file, in);
    }
    struct stat link;
    if (name[0] == '.') {
        return pass_over(w);
    }
    if (lstat(here(w), &link) == 0 && S_ISLNK(link.st_mode)) {
        hats_buffer_append(&w->links, here(w), w->path.size + 1);
        return !w->links.failed || hats_out_of_memory(w->error);
    }
    return walk_directory(w, &file);
}

/* Returns what leave needs. */
static size_t enter(walker *w, const char *name) {
    const size_t size = strcmp(here(w), ".") != 0 ? w->path.size : 0;
    if (size == 0) {
        hats_buffer_truncate(&w->path, 0);
        hats_name_normalise(&w->path, name);
    } else {
        hats_buffer_printf(&w->path, "%s%s", strcmp(here(w), "/") != 0 ? "/" : "", name);
    }
    return size;
}

static bool leave(walker *w, size_t size) {
    hats_buffer_truncate(&w->path, size);
    hats_buffer_append_text(&w->path, size == 0 ? "." : "");
    return !w->path.failed || hats_out_of_memory(w->error);
}

/* Sets `*evidence` if this entry shows its directory to be evidence. A name alone does not show
 * that it is a part, since bundles that are named by date fit the same pattern. */
static bool note_sign(walker *w, const char *name, const hats_kind **evidence) {
    const hats_kind *kind = NULL;
    bool ok = true;
    for (size_t i = 0; ok && (kind = hats_context_kind(w->inputs->context, i)) != NULL; i++) {
        const hats_kind *own = NULL;
        if (kind->directory_has == NULL || fnmatch(kind->directory_has, name, 0) != 0) {
            continue;
        }
        if (kind->parts[0] != NULL && !hats_name_is_sealed(hats_bytes_of(name))) {
            const size_t size = enter(w, name);
            ok = recognise(w, here(w), &own) && leave(w, size);
        }
        if (kind->parts[0] == NULL || (own != NULL && !own->is_bundle)) {
            *evidence = kind;
        }
    }
    return ok;
}

static bool take_entries(walker *w, place *in) {
    hats_directory_list files;
    if (!hats_list_directory(here(w), &files)) {
        return errno == ENOMEM ? hats_out_of_memory(w->error)
                               : add_problem(w, "cannot list: ", strerror(errno));
    }
    bool ok = true;
    for (size_t i = 0; ok && in->evidence == NULL && i < files.count; i++) {
        ok = note_sign(w, files.entries[i]->d_name, &in->evidence);
    }
    for (size_t i = 0; ok && i < files.count; i++) {
        const size_t size = enter(w, files.entries[i]->d_name);
        ok = (w->path.failed || take_entry(w, files.entries[i]->d_name, in)) && leave(w, size);
    }
    hats_directory_list_free(&files);
    return ok;
}

/* Whether the reader of this directory, whose pattern is "CHILD/...", reads the one at `path`. */
static bool check_covers(const walker *w, const hats_kind *outer, const char *path, bool *covers) {
    const char *pattern = outer->directory_has;
    const char *name = path + (strcmp(here(w), ".") != 0 ? w->path.size + 1 : 0);
    char child[256];
    const hats_kind *inner = NULL;
    snprintf(child, sizeof child, "%.*s", (int)strcspn(pattern, "/"), pattern);
    const bool ok = recognise(w, path, &inner);
    *covers = inner != NULL && strcmp(inner->pipeline, outer->pipeline) == 0 &&
              inner->directory_has != NULL && strchr(inner->directory_has, '/') == NULL &&
              fnmatch(child, name, FNM_PATHNAME) == 0;
    return ok;
}

/* The inputs from `first` on are directories of evidence. The one above them, such as a directory
 * of runs, takes their place if its reader reads them all. */
static bool gather(walker *w, const hats_kind *outer, size_t first) {
    hats_inputs *inputs = w->inputs;
    bool ok = true;
    bool covers = outer != NULL;
    for (size_t i = first; ok && covers && !outer->only_advises && i < inputs->count; i++) {
        ok = check_covers(w, outer, inputs->items[i].path, &covers);
    }
    if (!ok || !covers) {
        return ok;
    }
    inputs->count = first;
    return hats_inputs_push(inputs, here(w), 0, NULL, w->error);
}

static bool lies_within(const char *directory, const struct stat *outer) {
    char path[PATH_MAX];
    if (!S_ISDIR(outer->st_mode) || realpath(directory, path) == NULL) {
        return false;
    }
    for (char *end = path + strlen(path); end != NULL; end = strrchr(path, '/')) {
        *end = '\0';
        if (hats_path_is_file(path[0] != '\0' ? path : "/", outer)) {
            return true;
        }
    }
    return false;
}

static bool walk_directory(walker *w, const struct stat *directory) {
    char identity[48];
    const size_t before = w->inputs->count;
    place in = {NULL, NULL};
    snprintf(identity, sizeof identity, "%" PRIx64 ":%" PRIx64, (uint64_t)directory->st_dev,
             (uint64_t)directory->st_ino);
    if (json_object_get(w->visited, identity) != NULL) {
        return true;
    }
    if (json_object_set_new(w->visited, identity, json_true()) != 0) {
        return hats_out_of_memory(w->error);
    }
    if (!recognise(w, here(w), &in.outer)) {
        return false;
    }
    if (in.outer != NULL && in.outer->stands_alone) {
        return hats_inputs_push_trail(w->inputs, here(w), w->error);
    }
    if (in.outer != NULL &&
        (in.outer->directory_has == NULL || strchr(in.outer->directory_has, '/') == NULL)) {
        in.outer = NULL;
    }
    const bool was_among_logs = w->is_among_logs;
    w->is_among_logs = lies_within(here(w), &w->inputs->directory_of_logs);
    if (!take_entries(w, &in)) {
        return false;
    }
    w->is_among_logs = was_among_logs;
    if (in.evidence != NULL) {
        return hats_inputs_push(w->inputs, here(w), 0, NULL, w->error);
    }
    return w->inputs->count == before || w->last_file > before || gather(w, in.outer, before);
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
        ok = w->path.failed ? hats_out_of_memory(w->error) : walk_directory(w, &directory);
    }
    return ok;
}

bool hats_walk(hats_inputs *inputs, const char *path, hats_error *error) {
    walker w = {.inputs = inputs, .visited = json_object(), .error = error};
    const size_t before = inputs->count;
    (void)fstat(STDOUT_FILENO, &w.output);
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
