#include "find.h"

#include "heads.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/name.h"
#include "export/export.h"
#include "trail/names.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    DEEPEST = 64
};

typedef struct {
    audit_finds *finds;
    const audit_question *question;
} search;

static bool add(const search *s, audit_found found, hats_error *error) {
    hats_buffer_append(&s->finds->items, &found, sizeof found);
    return !s->finds->items.failed || hats_out_of_memory(error);
}

/* Makes an item of `error`, unless that is a fault of ours. */
static bool add_problem(const search *s, const char *path, hats_error *error) {
    if (error->is_fault) {
        return false;
    }
    const char *problem = hats_arena_text(&s->finds->arena, error->message);
    return problem != NULL ? add(s, (audit_found){.path = path, .problem = problem}, error)
                           : hats_out_of_memory(error);
}

static bool read_scope(const search *s, audit_found *found, hats_error *error) {
    hats_export_description description;
    hats_buffer sentence = {0};
    if (!hats_export_describe(found->path, s->question->zips, &s->finds->arena, &description,
                              error)) {
        return false;
    }
    if (description.path == NULL) {
        return true;
    }
    hats_export_sentence(&sentence, &description);
    found->scope =
        sentence.failed ? NULL : hats_arena_text(&s->finds->arena, hats_buffer_text(&sentence));
    hats_buffer_free(&sentence);
    return found->scope != NULL || hats_out_of_memory(error);
}

static bool add_trail(const search *s, const char *path, hats_error *error) {
    audit_outline outline;
    if (!audit_outline_read(&outline, path, s->question->zips, s->question->period.since, error)) {
        return add_problem(s, path, error);
    }
    audit_found found = {.path = path, .span = outline.span};
    if (outline.is_readable) {
        found.name = hats_arena_text(&s->finds->arena, outline.names.name);
        found.origin = hats_arena_text(&s->finds->arena, outline.names.origin);
        if (found.name == NULL || found.origin == NULL) {
            return hats_out_of_memory(error);
        }
    }
    return !outline.has_segments || (read_scope(s, &found, error) && add(s, found, error));
}

static bool add_export(const search *s, const char *path, hats_error *error) {
    hats_names trails;
    bool ok = hats_export_trails(path, s->question->zips, &s->finds->arena, &trails, error);
    s->finds->other_files += ok && trails.count == 0;
    for (size_t i = 0; ok && i < trails.count; i++) {
        ok = add_trail(s, trails.items[i], error);
    }
    return ok;
}

static bool add_directory(const search *s, const char *path, size_t depth, hats_error *error);

/* A link is followed to a trail or an export and no further, so it cannot lead the search astray.
 */
static bool add_member(const search *s, const char *path, size_t depth, hats_error *error) {
    struct stat own, file;
    if (lstat(path, &own) != 0 || stat(path, &file) != 0) {
        s->finds->other_files++;
        return true;
    }
    if (S_ISDIR(file.st_mode)) {
        return add_directory(s, path, S_ISLNK(own.st_mode) ? DEEPEST : depth + 1, error) ||
               add_problem(s, path, error);
    }
    if (S_ISREG(file.st_mode) && hats_name_ends_with(hats_bytes_of(path), ".zip")) {
        return add_export(s, path, error) || add_problem(s, path, error);
    }
    s->finds->other_files += !hats_name_ends_with(hats_bytes_of(path), "/" HATS_EXPORT_DESCRIPTION);
    return true;
}

static bool add_directory(const search *s, const char *path, size_t depth, hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(path, &files) || hats_cannot(error, path, "list");
    bool is_trail = false;
    uint64_t number = 0;
    for (size_t i = 0; i < files.count && !is_trail; i++) {
        is_trail = hats_trail_file_number(files.entries[i]->d_name, HATS_SEGMENT_SUFFIX, &number);
    }
    s->finds->other_files += ok && !is_trail && depth == DEEPEST;
    for (size_t i = 0; ok && !is_trail && depth < DEEPEST && i < files.count; i++) {
        if (files.entries[i]->d_name[0] != '.') {
            const char *member = hats_path_join(&s->finds->arena, path, files.entries[i]->d_name);
            ok = member != NULL ? add_member(s, member, depth, error) : hats_out_of_memory(error);
        }
    }
    hats_directory_list_free(&files);
    return ok && (!is_trail || add_trail(s, path, error));
}

static bool add_path(const search *s, const char *given, hats_error *error) {
    size_t size = strlen(given);
    while (size > 1 && given[size - 1] == '/') {
        size--;
    }
    const char *path = hats_arena_copy(&s->finds->arena, given, size);
    struct stat file;
    if (path == NULL) {
        return hats_out_of_memory(error);
    }
    if (hats_is_export(path)) {
        return add_export(s, path, error);
    }
    if (stat(path, &file) != 0) {
        return hats_cannot(error, path, "open");
    }
    return S_ISDIR(file.st_mode)
               ? add_directory(s, path, 0, error)
               : hats_fail(error,
                           "%s: this is neither a directory nor an export; name a trail's "
                           "directory, or check a bundle with hats verify",
                           path);
}

static int compare_found(const void *left, const void *right) {
    const audit_found *a = left, *b = right;
    int order = (a->name != NULL) - (b->name != NULL);
    if (a->name != NULL && b->name != NULL) {
        order = strcmp(a->name, b->name);
        order = order != 0 ? order : strcmp(a->origin, b->origin);
    }
    return order != 0 ? order : strcmp(a->path, b->path);
}

bool audit_find(audit_finds *finds, const audit_question *question, hats_error *error) {
    const search s = {finds, question};
    for (size_t i = 0; i < question->request->path_count; i++) {
        if (!add_path(&s, question->request->paths[i], error)) {
            return false;
        }
    }
    audit_found *found = (void *)finds->items.data;
    const size_t count = finds->items.size / sizeof *found;
    size_t kept = 0;
    if (count > 0) {
        qsort(found, count, sizeof *found, compare_found);
    }
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_found(&found[kept - 1], &found[i]) != 0) {
            found[kept++] = found[i];
        }
    }
    hats_buffer_truncate(&finds->items, kept * sizeof *found);
    return true;
}

void audit_finds_free(audit_finds *finds) {
    hats_buffer_free(&finds->items);
    hats_arena_free(&finds->arena);
}
