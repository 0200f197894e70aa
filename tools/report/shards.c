#include "shards.h"

#include "result/members.h"
#include "result/view.h"
#include "json/tree.h"

#include "json/access.h"
#include "json/dump.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_NAMED = 20
};

typedef struct {
    const char *file;
    json_t *summary;
    hats_summary_view view;
} shard;

typedef struct {
    hats_merge *merge;
    shard first;        /* the others are held against it */
    const char **files; /* by index; NULL for a shard not yet seen */
    json_t *settings;   /* of the shards so far */
    hats_error *error;
} joining;

json_t *hats_settings_sorted(const json_t *settings) {
    hats_buffer text = {0};
    hats_json_append(&text, settings, JSON_COMPACT | JSON_SORT_KEYS);
    json_t *sorted = text.failed ? NULL : hats_json_tree_of_text(hats_buffer_bytes(&text));
    hats_buffer_free(&text);
    return sorted;
}

static shard shard_at(const hats_merge *merge, size_t index) {
    const json_t *run = json_array_get(merge->runs, index);
    json_t *summary = json_object_get(run, HATS_RESULT_SUMMARY);
    return (shard){hats_member_text(run, "file"), summary, hats_summary_view_of(summary)};
}

static bool differs(const joining *j, const shard *s, const char *member) {
    return !json_equal(json_object_get(j->first.summary, member),
                       json_object_get(s->summary, member));
}

/* A pipeline may lie anywhere, since `settings` has its digest. */
static bool has_other_options(const joining *j, const shard *s) {
    const json_t *ours = j->first.view.options;
    const json_t *theirs = s->view.options;
    bool is_same = json_array_size(ours) == json_array_size(theirs);
    for (size_t i = 0; is_same && i < json_array_size(ours); i++) {
        is_same = json_equal(json_array_get(ours, i), json_array_get(theirs, i));
        i += strcmp(json_string_value(json_array_get(ours, i)), "--pipeline") == 0;
    }
    return !is_same;
}

static json_t *about_options(const joining *j, const shard *s) {
    hats_buffer words[2] = {{0}, {0}};
    for (size_t side = 0; side < 2; side++) {
        const json_t *options = side == 0 ? s->view.options : j->first.view.options;
        for (size_t i = 0; i < json_array_size(options); i++) {
            hats_buffer_printf(&words[side], "%s%s", i > 0 ? " " : "",
                               json_string_value(json_array_get(options, i)));
        }
    }
    json_t *message =
        words[0].failed || words[1].failed
            ? NULL
            : hats_json_tree_printf("%s ran with another pipeline or other options (%s) "
                                    "than %s (%s); run all shards alike",
                                    s->file, hats_buffer_text(&words[0]), j->first.file,
                                    hats_buffer_text(&words[1]));
    hats_buffer_free(&words[0]);
    hats_buffer_free(&words[1]);
    return message;
}

static bool complain(const joining *j, const shard *s, json_t *message) {
    return hats_merge_complain(j->merge, s->file, message, j->error);
}

/* A shard knows only the settings that its own inputs called for. */
static bool add_settings(const joining *j, const shard *s) {
    json_t *settings = s->view.settings;
    const char *name = NULL;
    json_t *hash = NULL;
    json_object_foreach(settings, name, hash) {
        const json_t *known = json_object_get(j->settings, name);
        if (hats_member_is(settings, name, HATS_SETTING_CHANGED) ||
            (known != NULL && !json_equal(known, hash))) {
            return complain(
                j, s,
                hats_json_tree_printf("%s ran with another %s than the other shards; give "
                                      "every machine the same, and run it again",
                                      s->file, name));
        }
    }
    return json_object_update(j->settings, settings) == 0 || hats_out_of_memory(j->error);
}

static bool check_alike(const joining *j, const shard *s) {
    const shard *first = &j->first;
    if (differs(j, s, HATS_RESULT_LOGICAL_TIMESTAMP)) {
        return complain(
            j, s,
            hats_json_tree_printf("%s ran at another time (%s) than %s (%s); give every "
                                  "shard the same --at",
                                  s->file, hats_view_text(s->view.logical_timestamp), first->file,
                                  hats_view_text(first->view.logical_timestamp)));
    }
    if (differs(j, s, HATS_RESULT_VERIFIER_VERSION)) {
        return complain(
            j, s,
            hats_json_tree_printf("%s comes from hats %s, and %s from %s; use one version", s->file,
                                  hats_view_text(s->view.verifier_version), first->file,
                                  hats_view_text(first->view.verifier_version)));
    }
    if (has_other_options(j, s)) {
        return complain(j, s, about_options(j, s));
    }
    if (differs(j, s, HATS_RESULT_ALL_INPUTS_DIGEST)) {
        return complain(j, s,
                        hats_json_tree_printf(
                            "%s shared out other inputs (%" PRId64 ") than %s (%" PRId64
                            "); give every shard the same list with --files-from",
                            s->file, s->view.all_inputs, first->file, first->view.all_inputs));
    }
    return add_settings(j, s);
}

static bool check_shard(const joining *j, const shard *s) {
    const char *cause = hats_view_text(s->view.error);
    if (s->view.shard_index < 0 && cause[0] != '\0') {
        return complain(j, s,
                        hats_json_tree_printf("%s: that run verified nothing: %s", s->file, cause));
    }
    if (s->view.shard_index < 0) {
        return complain(j, s,
                        hats_json_tree_printf("%s is no shard, but %s is; leave it out", s->file,
                                              j->first.file));
    }
    if (s->view.shard_count != j->first.view.shard_count) {
        return complain(j, s,
                        hats_json_tree_printf("%s is one of %" PRId64
                                              " shards, but %s is one of %" PRId64
                                              "; they are from different runs",
                                              s->file, s->view.shard_count, j->first.file,
                                              j->first.view.shard_count));
    }
    if (j->files[s->view.shard_index] != NULL) {
        return complain(j, s,
                        hats_json_tree_printf("shard %" PRId64 "/%" PRId64
                                              " is doubled: it is in %s and "
                                              "in %s; give it once",
                                              s->view.shard_index, s->view.shard_count,
                                              j->files[s->view.shard_index], s->file));
    }
    j->files[s->view.shard_index] = s->file;
    return check_alike(j, s);
}

static bool check_all_are_there(const joining *j) {
    hats_buffer list = {0};
    int64_t missing = 0;
    for (int64_t index = 1; index <= j->first.view.shard_count; index++) {
        if (j->files[index] == NULL && missing++ < MOST_NAMED) {
            hats_buffer_printf(&list, "%s%" PRId64 "/%" PRId64, missing > 1 ? ", " : "", index,
                               j->first.view.shard_count);
        }
    }
    if (missing > MOST_NAMED) {
        hats_buffer_printf(&list, " and %" PRId64 " more", missing - MOST_NAMED);
    }
    const char *plural = missing == 1 ? "" : "s";
    const bool ok =
        missing == 0 ||
        hats_merge_complain(j->merge, HATS_SHARDS_INPUT,
                            list.failed ? NULL
                                        : hats_json_tree_printf("missing shard%s: %s; run "
                                                                "again, and give every file",
                                                                plural, hats_buffer_text(&list)),
                            j->error);
    hats_buffer_free(&list);
    return ok;
}

json_t *hats_shards_join(hats_merge *merge, hats_error *error) {
    joining j = {.merge = merge,
                 .first = {.view.shard_index = INT64_MAX},
                 .settings = json_object(),
                 .error = error};
    for (size_t i = 0; i < json_array_size(merge->runs); i++) {
        const shard s = shard_at(merge, i);
        j.first =
            s.view.shard_index > 0 && s.view.shard_index < j.first.view.shard_index ? s : j.first;
    }
    j.files = j.first.view.shard_count > 0
                  ? calloc((size_t)j.first.view.shard_count + 1, sizeof *j.files)
                  : NULL;
    bool ok = j.files != NULL && j.settings != NULL;
    for (size_t i = 0; ok && i < json_array_size(merge->runs); i++) {
        const shard s = shard_at(merge, i);
        ok = check_shard(&j, &s);
    }
    json_t *run = ok && check_all_are_there(&j) ? json_object() : NULL;
    if (json_object_update(run, j.first.summary) != 0 ||
        json_object_set_new(run, HATS_RESULT_SHARD, json_null()) != 0 ||
        json_object_set_new(run, HATS_RESULT_SETTINGS, hats_settings_sorted(j.settings)) != 0) {
        json_decref(run);
        run = NULL;
    }
    json_decref(j.settings);
    free(j.files);
    return run;
}
