/* Reads the descriptions. */
#include "kinds.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/hex.h"
#include "host/pipeline/vendor_module.h"

#include <errno.h>
#include <stdio.h>

static bool expect_words(const hats_yaml *list, hats_error *error) {
    bool ok = list == NULL || (hats_yaml_expect(list, HATS_YAML_LIST, list->key, error) &&
                               (list->count <= HATS_KIND_MAX_MEMBERS ||
                                hats_yaml_fail(error, list, "the list is too long")));
    for (size_t i = 0; ok && list != NULL && i < list->count; i++) {
        ok = hats_yaml_expect(&list->children[i], HATS_YAML_SCALAR, "an item", error);
    }
    return ok;
}

static bool expect_word(const hats_yaml *word, hats_error *error) {
    return word == NULL || hats_yaml_expect(word, HATS_YAML_SCALAR, word->key, error);
}

static bool is_true(const hats_yaml *word) {
    return word != NULL && strcmp(word->text, "true") == 0;
}

/* The result ends with NULL. NULL if memory runs out. */
static const char *const *texts_of(const hats_yaml *list, hats_arena *arena) {
    const size_t count = list != NULL ? list->count : 0;
    const char **texts = hats_arena_array(arena, count + 1, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < count; i++) {
        texts[i] = list->children[i].text;
    }
    return texts;
}

static bool add_kind(hats_kinds *kinds, const hats_yaml *entry, hats_error *error) {
    static const char *const keys[] = {"name",         "pipeline",      "members", "starts_with",
                                       "suffix",       "directory_has", "parts",   "is_bundle",
                                       "only_advises", "stands_alone",  NULL};
    if (!hats_yaml_expect_keys(entry, keys, "a kind", error)) {
        return false;
    }
    const hats_yaml *name = hats_yaml_require(entry, "name", HATS_YAML_SCALAR, "a kind", error);
    const hats_yaml *pipeline =
        hats_yaml_require(entry, "pipeline", HATS_YAML_SCALAR, "a kind", error);
    if (name == NULL || pipeline == NULL) {
        return false;
    }
    const hats_yaml *is_bundle = hats_yaml_get(entry, "is_bundle");
    const hats_yaml *only_advises = hats_yaml_get(entry, "only_advises");
    const hats_yaml *stands_alone = hats_yaml_get(entry, "stands_alone");
    const hats_yaml *directory_has = hats_yaml_get(entry, "directory_has");
    const hats_yaml *parts = hats_yaml_get(entry, "parts");
    if (!expect_word(is_bundle, error) || !expect_word(only_advises, error) ||
        !expect_word(stands_alone, error) || !expect_word(directory_has, error) ||
        !expect_words(parts, error)) {
        return false;
    }
    const hats_kind_rule rule = {
        .kind = {.size = sizeof rule.kind,
                 .name = name->text,
                 .pipeline = pipeline->text,
                 .directory_has = directory_has != NULL ? directory_has->text : NULL,
                 .parts = texts_of(parts, &kinds->arena),
                 .is_bundle = is_true(is_bundle),
                 .only_advises = is_true(only_advises),
                 .stands_alone = is_true(stands_alone)},
        .members = hats_yaml_get(entry, "members"),
        .starts_with = hats_yaml_get(entry, "starts_with"),
        .suffix = hats_yaml_get(entry, "suffix")};
    hats_buffer_append(&kinds->list, &rule, sizeof rule);
    if (kinds->list.failed || rule.kind.parts == NULL) {
        return hats_out_of_memory(error);
    }
    return expect_words(rule.members, error) && expect_words(rule.starts_with, error) &&
           expect_word(rule.suffix, error);
}

static bool check_start(const hats_yaml *start, hats_error *error) {
    uint8_t bytes[HATS_KIND_MAX_START];
    const hats_bytes hex = hats_bytes_of(start->text);
    return (hex.size > 0 && hex.size <= 2 * sizeof bytes &&
            hats_hex_decode(hex, bytes, hex.size / 2)) ||
           hats_yaml_fail(error, start, "starts_with takes 1 to %d bytes in hex, such as 7b22",
                          HATS_KIND_MAX_START);
}

/* Where a file came from, if it is not shipped. */
typedef struct {
    const char *path;
    const char *vendor_stage;
} foreign_file;

/* A name says nothing about a file, and a directory may hold any number of our own bundles. So
 * somebody else's kind is one of files, and looks into them. */
static bool check_foreign(const hats_kind_rule *rule, const hats_yaml *entry, hats_error *error) {
    static const char *const keys[] = {"name",        "pipeline", "members",
                                       "starts_with", "suffix",   NULL};
    const size_t members = rule->members != NULL ? rule->members->count : 0;
    const size_t starts = rule->starts_with != NULL ? rule->starts_with->count : 0;
    if (rule->kind.directory_has != NULL) {
        return hats_yaml_fail(
            error, entry, "only hats's own kinds can be directories; verify yours with --pipeline");
    }
    bool ok =
        hats_yaml_expect_keys(entry, keys, "a kind", error) &&
        (members + starts > 0 ||
         hats_yaml_fail(error, entry, "a kind must list some \"members\" or \"starts_with\""));
    for (size_t i = 0; ok && i < starts; i++) {
        ok = check_start(&rule->starts_with->children[i], error);
    }
    return ok;
}

static bool adopt_last(hats_kinds *kinds, const hats_yaml *entry, const foreign_file *file,
                       hats_error *error) {
    hats_kind_rule *rule = (void *)(kinds->list.data + kinds->list.size - sizeof *rule);
    const char *named =
        file->vendor_stage != NULL ? HATS_VENDOR_PIPELINE_NAME : rule->kind.pipeline;
    hats_buffer path = {0};
    hats_path_append_directory(&path, named[0] == '/' ? "" : file->path);
    hats_buffer_append_text(&path, named);
    rule->kind.pipeline =
        path.failed ? NULL : hats_arena_text(&kinds->arena, hats_buffer_text(&path));
    hats_buffer_free(&path);
    if (file->vendor_stage != NULL) {
        rule->vendor_stage = hats_arena_text(&kinds->arena, file->vendor_stage);
    }
    if (rule->kind.pipeline == NULL || (file->vendor_stage != NULL && rule->vendor_stage == NULL)) {
        return hats_out_of_memory(error);
    }
    return check_foreign(rule, entry, error);
}

static bool add_kinds(hats_kinds *kinds, hats_bytes text, const foreign_file *foreign,
                      hats_error *error) {
    static const char *const keys[] = {"kinds", NULL};
    const hats_yaml *root = hats_yaml_parse(text, &kinds->arena, error);
    if (root != NULL && hats_yaml_get(root, "reader") != NULL && !hats_yaml_get(root, "kinds")) {
        return true;
    }
    const hats_yaml *list =
        root != NULL && hats_yaml_expect_keys(root, keys, "a kind file", error)
            ? hats_yaml_require(root, "kinds", HATS_YAML_LIST, "the file", error)
            : NULL;
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = add_kind(kinds, &list->children[i], error) &&
             (foreign == NULL || adopt_last(kinds, &list->children[i], foreign, error));
    }
    return ok;
}

static bool load_path(hats_kinds *kinds, const char *path, const foreign_file *foreign,
                      hats_error *error) {
    hats_buffer text = {0};
    bool ok = hats_file_read(path, HATS_YAML_MAX_SIZE, &text, error);
    if (ok && !add_kinds(kinds, hats_buffer_bytes(&text), foreign, error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}

bool hats_kinds_add_foreign(hats_kinds *kinds, const char *path, const char *vendor_stage,
                            hats_error *error) {
    return load_path(kinds, path, &(foreign_file){path, vendor_stage}, error);
}

static bool load_file(hats_kinds *kinds, const char *directory, const char *name,
                      hats_error *error) {
    char path[8192];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return load_path(kinds, path, NULL, error);
}

static bool is_yaml(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return dot != NULL && entry->d_name[0] != '.' && strcmp(dot, ".yaml") == 0;
}

bool hats_kinds_load(hats_kinds *kinds, const char *directory, hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(directory, &files) ||
              hats_fail(error, "%s: cannot list: %s; is hats installed whole?", directory,
                        strerror(errno));
    for (size_t i = 0; ok && i < files.count; i++) {
        ok = !is_yaml(files.entries[i]) ||
             load_file(kinds, directory, files.entries[i]->d_name, error);
    }
    hats_directory_list_free(&files);
    return ok;
}

void hats_kinds_free(hats_kinds *kinds) {
    hats_arena_free(&kinds->arena);
    hats_buffer_free(&kinds->list);
}
