/* The directory of witnesses' checkpoints. A file that is no checkpoint is refused, since it may be
 * the damaged one that would have shown a rewrite. */
#include "question.h"

#include "base/directory.h"
#include "base/file.h"
#include "note/checkpoint.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    DEEPEST = 4,
    MOST_CHECKPOINTS = 20000,
};

static bool read_checkpoint(audit_question *question, const char *path, hats_error *error) {
    hats_bytes text;
    hats_note_checkpoint stated;
    if (question->checkpoints.size == MOST_CHECKPOINTS * sizeof(audit_checkpoint)) {
        return hats_fail(error,
                         "%s: there are more than %d checkpoints; keep the latest of each witness "
                         "for each trail",
                         question->request->checkpoints, MOST_CHECKPOINTS);
    }
    if (!audit_question_keep(question, "checkpoints", path, &text, error)) {
        return false;
    }
    if (!hats_note_checkpoint_parse(text, &stated, error)) {
        const hats_error cause = *error;
        return hats_fail(error, "%s: %s. The directory of checkpoints may hold nothing else", path,
                         cause.message);
    }
    const audit_checkpoint found = {
        hats_arena_copy(&question->arena, stated.origin.data, stated.origin.size), path};
    hats_buffer_append(&question->checkpoints, &found, sizeof found);
    return (found.origin != NULL && !question->checkpoints.failed) || hats_out_of_memory(error);
}

static bool read_directory(audit_question *question, const char *path, size_t depth,
                           hats_error *error);

static bool read_member(audit_question *question, const char *directory, const char *name,
                        size_t depth, hats_error *error) {
    const char *path = hats_path_join(&question->arena, directory, name);
    struct stat file;
    if (path == NULL) {
        return hats_out_of_memory(error);
    }
    if (stat(path, &file) != 0) {
        return hats_cannot(error, path, "open");
    }
    if (S_ISDIR(file.st_mode) && depth < DEEPEST) {
        return read_directory(question, path, depth + 1, error);
    }
    return S_ISREG(file.st_mode)
               ? read_checkpoint(question, path, error)
               : hats_fail(error,
                           "%s: this is no checkpoint; move it out of the directory of checkpoints",
                           path);
}

static bool read_directory(audit_question *question, const char *path, size_t depth,
                           hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(path, &files) || hats_cannot(error, path, "list the checkpoints");
    for (size_t i = 0; ok && i < files.count; i++) {
        if (files.entries[i]->d_name[0] != '.') {
            ok = read_member(question, path, files.entries[i]->d_name, depth, error);
        }
    }
    hats_directory_list_free(&files);
    return ok;
}

static int compare_checkpoints(const void *left, const void *right) {
    const audit_checkpoint *a = left, *b = right;
    const int order = strcmp(a->origin, b->origin);
    return order != 0 ? order : strcmp(a->path, b->path);
}

bool audit_read_checkpoints(audit_question *question, hats_error *error) {
    const char *path = question->request->checkpoints;
    if (path == NULL) {
        return true;
    }
    if (!read_directory(question, path, 0, error)) {
        return false;
    }
    if (question->checkpoints.size == 0) {
        return hats_fail(error,
                         "%s: there is no checkpoint here; save what `hats witness latest` prints "
                         "for each trail",
                         path);
    }
    qsort(question->checkpoints.data, question->checkpoints.size / sizeof(audit_checkpoint),
          sizeof(audit_checkpoint), compare_checkpoints);
    return true;
}

audit_checkpoints audit_checkpoints_of(const audit_question *question, const char *origin) {
    const audit_checkpoint *all = (const void *)question->checkpoints.data;
    audit_checkpoints found = {0};
    for (size_t i = 0; origin != NULL && i < question->checkpoints.size / sizeof *all; i++) {
        if (strcmp(all[i].origin, origin) == 0 && found.count++ == 0) {
            found.items = &all[i];
        }
    }
    return found;
}
