/* The kinds of evidence that the user and the installed vendors have added. They are read only for
 * a file that fits none of ours, so they can neither take our evidence nor keep it from being read.
 */
#include "added_kinds.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/home.h"
#include "base/name.h"
#include "host/pipeline/loader.h"

#include <errno.h>
#include <hats/stage.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    hats_kinds *kinds;
    const char *vendor;
} finding_kinds;

typedef bool entry_visitor(finding_kinds *work, const char *path, const char *name,
                           hats_error *error);

/* A directory that is not there has nothing in it. */
static bool visit_entries(finding_kinds *work, const char *directory, entry_visitor *visit,
                          hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(directory, &files) || errno == ENOENT || errno == ENOTDIR ||
              errno == EACCES || hats_cannot(error, directory, "list");
    for (size_t i = 0; ok && i < files.count; i++) {
        char path[2 * PATH_MAX];
        const char *name = files.entries[i]->d_name;
        snprintf(path, sizeof path, "%s/%s", directory, name);
        ok = name[0] == '.' || visit(work, path, name, error);
    }
    hats_directory_list_free(&files);
    return ok;
}

/* The file may be a link into a project, whose pipeline is then beside the file itself. */
static bool add_users_file(finding_kinds *work, const char *path, const char *name,
                           hats_error *error) {
    if (!hats_name_ends_with(hats_bytes_of(name), ".yaml") &&
        !hats_name_ends_with(hats_bytes_of(name), ".yml")) {
        return true;
    }
    char real[PATH_MAX];
    return (realpath(path, real) != NULL || hats_cannot(error, path, "open")) &&
           hats_kinds_add_foreign(work->kinds, real, NULL, error);
}

static bool add_stages_file(finding_kinds *work, const char *directory, const char *name,
                            hats_error *error) {
    char path[3 * PATH_MAX], stage[2 * NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/" HATS_VENDOR_KINDS_PATH, directory, name);
    snprintf(stage, sizeof stage, "%s/%s", work->vendor, name);
    return access(path, F_OK) != 0 || hats_kinds_add_foreign(work->kinds, path, stage, error);
}

static bool add_vendors_files(finding_kinds *work, const char *directory, const char *name,
                              hats_error *error) {
    work->vendor = name;
    return visit_entries(work, directory, add_stages_file, error);
}

static bool visit_in_home(hats_kinds *kinds, const char *folder, entry_visitor *visit,
                          hats_error *error) {
    hats_buffer path = {0};
    const bool has_home = hats_home_append(&path);
    hats_buffer_printf(&path, "/%s", folder);
    const bool ok = (!path.failed || hats_out_of_memory(error)) &&
                    (!has_home || visit_entries(&(finding_kinds){kinds, NULL},
                                                hats_buffer_text(&path), visit, error));
    hats_buffer_free(&path);
    return ok;
}

bool hats_added_kinds_load(hats_added_kinds *added, hats_error *error) {
    char reserved[2 * PATH_MAX];
    snprintf(reserved, sizeof reserved, "%s/kinds/reserved", hats_directory(HATS_CONF_DIRECTORY));
    if (added->is_loaded) {
        return true;
    }
    added->is_loaded = hats_kinds_load(&added->reserved, reserved, error);
    if (added->is_loaded) {
        added->is_sound =
            visit_in_home(&added->kinds, "kinds", add_users_file, &added->problem) &&
            visit_in_home(&added->kinds, "plugins", add_vendors_files, &added->problem);
    }
    return added->is_loaded;
}

void hats_added_kinds_free(hats_added_kinds *added) {
    hats_kinds_free(&added->reserved);
    hats_kinds_free(&added->kinds);
}

static bool are_versions_of_one_stage(const char *a, const char *b) {
    return a != NULL && b != NULL && strncmp(a, b, strcspn(a, "@") + 1) == 0;
}

/* Of two readers that claim one file, neither may win unseen. */
static bool prefer(const hats_kind_rule **best, const hats_kind_rule *other, const char *name,
                   hats_error *error) {
    const hats_kind_rule *known = *best;
    if (known == NULL || strcmp(known->kind.pipeline, other->kind.pipeline) == 0) {
        *best = known != NULL ? known : other;
        return true;
    }
    if (are_versions_of_one_stage(known->vendor_stage, other->vendor_stage)) {
        *best = strverscmp(other->vendor_stage, known->vendor_stage) > 0 ? other : known;
        return true;
    }
    return hats_fail(error,
                     "%s: this fits both %s and %s; remove one of those kinds, or give --pipeline "
                     "%s or --pipeline %s",
                     name, known->kind.name, other->kind.name, known->kind.pipeline,
                     other->kind.pipeline);
}

static bool find_fitting(const hats_kinds *kinds, int fd, const char *name,
                         const hats_kind_rule **best, hats_error *error) {
    const hats_kind_rule *rules = (const void *)kinds->list.data;
    const size_t count = kinds->list.size / sizeof *rules;
    bool *fits = calloc(count + 1, sizeof *fits);
    bool ok = (fits != NULL || hats_out_of_memory(error)) &&
              (count == 0 || hats_kinds_test_each(kinds, fd, name, fits, error));
    *best = NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok = !fits[i] || prefer(best, &rules[i], name, error);
    }
    free(fits);
    return ok;
}

bool hats_added_kinds_recognise(const hats_added_kinds *added, int fd, const char *name,
                                const hats_kind_rule **rule, bool *fits_none, hats_error *error) {
    const hats_kind_rule *ours = NULL;
    *fits_none = false;
    *rule = NULL;
    if (added->is_sound && added->kinds.list.size == 0) {
        return true;
    }
    if (!find_fitting(&added->reserved, fd, name, &ours, error)) {
        return false;
    }
    if (ours == NULL && !added->is_sound) {
        *error = added->problem;
        return false;
    }
    const bool ok = ours != NULL || find_fitting(&added->kinds, fd, name, rule, error);
    *fits_none = ours == NULL && *rule == NULL;
    return ok;
}

bool hats_added_kind_check_source(const hats_kind_rule *rule, hats_error *error) {
    hats_module module = {0};
    const bool ok = rule->vendor_stage == NULL ||
                    hats_module_find_vendor(&module, rule->vendor_stage, NULL, error);
    hats_module_unload(&module);
    return ok;
}

static bool leaves_bundle(const hats_value *value) {
    bool leaves = value->type == HATS_TEXT &&
                  (value->as.text[0] == '/' || strstr(value->as.text, "..") != NULL);
    for (size_t i = 0; value->type == HATS_LIST && i < value->size; i++) {
        leaves = leaves || leaves_bundle(&value->as.items[i]);
    }
    return leaves;
}

bool hats_added_kind_check_pipeline(const hats_kind_rule *rule, const hats_pipeline *pipeline,
                                    hats_error *error) {
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; rule->vendor_stage != NULL && (stage = hats_pipeline_stage(pipeline, i));
         i++) {
        for (const hats_parameter *setting = stage->plugin->settings; setting && setting->name;
             setting++) {
            if ((setting->flags & HATS_PARAMETER_PATH) != 0 &&
                leaves_bundle(hats_get(stage->settings, setting->name))) {
                return hats_fail(error,
                                 "%s: the setting \"%s\" names a file outside the vendor's bundle; "
                                 "to allow that, give this file as --pipeline",
                                 rule->kind.pipeline, setting->name);
            }
        }
    }
    return true;
}
