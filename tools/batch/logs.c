#include "logs.h"

#include "base/directory.h"
#include "base/file.h"
#include "names.h"
#include "result/members.h"
#include "result/view.h"
#include "json/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Saved results have a limit, and their summary has to stay below it. */
enum {
    MOST_NAMED = 10000
};

/* One log can be reached under several paths, and a link to it is not that log. So an entry is
 * known by the directory that it lies in and by its own name. Without a name, this is a file
 * itself. */
typedef struct {
    uint64_t device;
    uint64_t inode;
    uint8_t name_hash[16];
} identity;

typedef struct {
    hats_buffer accounted; /* identity, sorted once all are in */
    json_t *visited;       /* a set of directories, since links can form loops */
    hats_buffer path;
    json_t *warnings;
    size_t found;
    bool asks_of_one; /* the other logs are then expected, and are named only if they lack a bundle
                       */
} survey;

static identity identity_of(const struct stat *file, const char *name) {
    identity known = {(uint64_t)file->st_dev, (uint64_t)file->st_ino, {0}};
    if (name != NULL) {
        uint8_t hash[HATS_HASH_SIZE];
        hats_sha256(name, strlen(name), hash);
        memcpy(known.name_hash, hash, sizeof known.name_hash);
    }
    return known;
}

static int compare_identities(const void *a, const void *b) {
    return memcmp(a, b, sizeof(identity));
}

static void account(survey *s, identity known) {
    hats_buffer_append(&s->accounted, &known, sizeof known);
}

static void account_for(survey *s, const char *path) {
    struct stat file;
    if (path == NULL || stat(path, &file) != 0) {
        return;
    }
    if (S_ISDIR(file.st_mode)) {
        account(s, identity_of(&file, NULL));
        return;
    }
    hats_buffer parent = {0};
    hats_path_append_directory(&parent, path);
    const char *name = path + parent.size;
    hats_buffer_append_text(&parent, ".");
    if (!parent.failed && stat(hats_buffer_text(&parent), &file) == 0) {
        account(s, identity_of(&file, name));
    }
    s->accounted.failed |= parent.failed;
    hats_buffer_free(&parent);
}

static bool is_accounted(const survey *s, identity wanted) {
    return s->accounted.size > 0 &&
           bsearch(&wanted, s->accounted.data, s->accounted.size / sizeof wanted, sizeof wanted,
                   compare_identities) != NULL;
}

/* `*has_logs` is left false for evidence of another kind, to which the option means something else.
 */
static bool account_for_inputs(survey *s, const char *directory, const hats_inputs *inputs,
                               bool *has_logs) {
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i].path;
        hats_problem problem;
        char *log = hats_log_of_bundle(directory, path, &problem);
        if (log == NULL && problem.exit_code == HATS_EXIT_FAULT) {
            return false;
        }
        if (s->asks_of_one) { /* where bundles lie elsewhere, none would be found beside its log */
            *has_logs = log != NULL && hats_has_own_bundle(log);
        } else {
            *has_logs |= log != NULL || hats_name_is_sealed(hats_bytes_of(path));
        }
        account_for(s, path);
        account_for(s, log);
        free(log);
    }
    return true;
}

/* Takes over `message`. */
static bool warn(survey *s, json_t *message) {
    return json_array_append_new(s->warnings,
                                 hats_finding_new(HATS_SEVERITY_WARNING, "LOG_WITHOUT_BUNDLE",
                                                  "series", NULL, message)) == 0;
}

static bool survey_directory(survey *s, const struct stat *directory);

static bool survey_entry(survey *s, identity entry) {
    const char *path = hats_buffer_text(&s->path);
    const hats_bytes name = hats_buffer_bytes(&s->path);
    struct stat file;
    if (is_accounted(s, entry) || stat(path, &file) != 0 ||
        is_accounted(s, identity_of(&file, NULL))) {
        return true;
    }
    if (S_ISDIR(file.st_mode)) {
        return survey_directory(s, &file);
    }
    if (!S_ISREG(file.st_mode) || hats_name_is_sealed(name) || hats_name_is_key_or_seed(name)) {
        return true;
    }
    if (s->asks_of_one && hats_has_own_bundle(path)) {
        return true;
    }
    return s->found++ >= MOST_NAMED ||
           warn(s, hats_json_tree_printf("%s has no bundle among the inputs, so it was not checked",
                                         path));
}

static bool survey_directory(survey *s, const struct stat *directory) {
    const identity key = identity_of(directory, NULL);
    if (json_object_getn(s->visited, (const char *)&key, sizeof key) != NULL) {
        return true;
    }
    if (json_object_setn_new_nocheck(s->visited, (const char *)&key, sizeof key, json_true()) !=
        0) {
        return false;
    }
    hats_directory_list files;
    const char *here = s->path.size > 0 ? hats_buffer_text(&s->path) : ".";
    if (!hats_list_directory(here, &files)) {
        const int cause = errno;
        return cause != ENOMEM &&
               warn(s, hats_json_tree_printf(
                           "%s cannot be listed (%s), so it may hold logs that were not checked",
                           here, strerror(cause)));
    }
    const size_t size = s->path.size;
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++) {
        hats_buffer_printf(&s->path, "%s%s", size > 0 && s->path.data[size - 1] != '/' ? "/" : "",
                           files.entries[i]->d_name);
        ok = !s->path.failed && survey_entry(s, identity_of(directory, files.entries[i]->d_name));
        hats_buffer_truncate(&s->path, size);
    }
    hats_directory_list_free(&files);
    return ok;
}

static bool survey_all(survey *s, const char *directory) {
    struct stat file;
    if (fstat(STDOUT_FILENO, &file) == 0) {
        account(s, identity_of(&file, NULL));
    }
    if (strcmp(directory, ".") != 0) {
        hats_name_normalise(&s->path, directory);
    }
    if (s->accounted.failed || s->path.failed) {
        return false;
    }
    if (s->accounted.size > 0) {
        qsort(s->accounted.data, s->accounted.size / sizeof(identity), sizeof(identity),
              compare_identities);
    }
    if (stat(directory, &file) == 0 && !survey_directory(s, &file)) {
        return false;
    }
    return s->found <= MOST_NAMED ||
           warn(s, hats_json_tree_printf("%zu more files in %s have no bundle",
                                         s->found - MOST_NAMED, directory));
}

bool hats_warn_of_unsealed_logs(const char *directory, const hats_inputs *inputs, bool is_single,
                                const hats_argument *options, size_t option_count, json_t *warnings,
                                hats_error *error) {
    survey s = {.visited = json_object(), .warnings = warnings, .asks_of_one = is_single};
    for (size_t i = 0; i < option_count; i++) {
        account_for(&s, options[i].value);
    }
    bool has_logs = false;
    const bool ok = s.visited != NULL && account_for_inputs(&s, directory, inputs, &has_logs) &&
                    (!has_logs || survey_all(&s, directory));
    json_decref(s.visited);
    hats_buffer_free(&s.accounted);
    hats_buffer_free(&s.path);
    return ok || hats_out_of_memory(error);
}
