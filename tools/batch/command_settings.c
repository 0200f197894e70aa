#include "command_settings.h"

#include "base/hex.h"
#include "crypto/hash.h"
#include "tools/report/shards.h"
#include "json/access.h"
#include "json/tree.h"

#include <sys/stat.h>

/* Takes over `name`. */
static bool note(hats_settings *settings, json_t *name, const uint8_t hash[HATS_HASH_SIZE]) {
    const char *key = json_string_value(name);
    const hats_hex32_text hex = hats_hex32(hash);
    const bool is_new = json_object_get(settings->hashes, key) == NULL;
    const bool ok = hats_member_is(settings->hashes, key, hex.text) ||
                    json_object_set_new(settings->hashes, key,
                                        json_string(is_new ? hex.text : HATS_SETTING_CHANGED)) == 0;
    json_decref(name);
    return ok;
}

static bool note_pipeline(hats_settings *settings, const hats_pipeline *pipeline) {
    const char *path = hats_pipeline_path(pipeline);
    if (json_object_get(settings->pipelines, path) != NULL) {
        return true;
    }
    const char *slash = strrchr(path, '/');
    bool ok = json_object_set_new_nocheck(settings->pipelines, path, json_true()) == 0 &&
              note(settings,
                   pipeline == settings->arguments->pipeline
                       ? json_string("pipeline")
                       : hats_json_tree_printf("pipeline %s", slash != NULL ? slash + 1 : path),
                   hats_pipeline_digest(pipeline));
    const hats_stage_info *stage = NULL;
    for (size_t i = 0; ok && (stage = hats_pipeline_stage(pipeline, i)) != NULL; i++) {
        uint8_t hash[HATS_HASH_SIZE];
        hats_problem problem;
        ok = stage->is_shipped ||
             (hats_pipeline_stage_sha256(pipeline, i, hash, &problem) &&
              note(settings, hats_json_tree_printf("stage %zu (%s)", i + 1, stage->plugin->id),
                   hash));
    }
    return ok;
}

static bool belongs_to_input(const hats_file_info *file) {
    struct stat named;
    if (file->parameter[0] == '\0' ||
        (file->flags & (HATS_PARAMETER_LOG | HATS_PARAMETER_BESIDE)) != 0) {
        return true;
    }
    return (file->flags & HATS_PARAMETER_PER_INPUT) != 0 && stat(file->path, &named) == 0 &&
           S_ISDIR(named.st_mode);
}

/* A file that a pipeline names lies wherever the pipeline does, which machines need not share. */
static const char *short_path(const hats_pipeline *pipeline, const char *path) {
    const char *own = hats_pipeline_path(pipeline);
    const char *slash = strrchr(own, '/');
    const size_t size = slash != NULL ? (size_t)(slash - own) + 1 : 0;
    return strncmp(path, own, size) == 0 ? path + size : path;
}

static bool note_files(hats_settings *settings, const hats_pipeline *pipeline,
                       const hats_result *result) {
    const hats_file_info *file = NULL;
    bool ok = true;
    for (size_t i = 0; ok && (file = hats_result_file(result, i)) != NULL; i++) {
        const bool is_flag = hats_flag_given(settings->arguments, file->parameter);
        ok = belongs_to_input(file) ||
             note(settings,
                  hats_json_tree_printf("%s%s %s%s%s", is_flag ? "--" : "", file->parameter,
                                        is_flag ? file->path : short_path(pipeline, file->path),
                                        file->inside[0] != '\0' ? "/" : "", file->inside),
                  file->sha256);
    }
    return ok;
}

/* A run that ended in an error may have hashed only a part of a file. */
static void observe(void *context, const hats_result *result) {
    hats_settings *settings = context;
    const hats_pipeline *pipeline = hats_result_pipeline(result);
    if (pipeline == NULL) {
        return;
    }
    pthread_mutex_lock(&settings->lock);
    if (!note_pipeline(settings, pipeline) ||
        (hats_result_problem(result) == NULL && !note_files(settings, pipeline, result))) {
        json_decref(settings->hashes);
        settings->hashes = NULL;
    }
    pthread_mutex_unlock(&settings->lock);
}

void hats_settings_watch(hats_settings *settings, hats_session *session) {
    *settings = (hats_settings){session->arguments, PTHREAD_MUTEX_INITIALIZER, json_object(),
                                json_object()};
    session->observe = observe;
    session->observer = settings;
}

json_t *hats_settings_end(hats_settings *settings, hats_session *session) {
    json_t *sorted = hats_settings_sorted(settings->hashes);
    session->observe = NULL;
    session->observer = NULL;
    json_decref(settings->hashes);
    json_decref(settings->pipelines);
    pthread_mutex_destroy(&settings->lock);
    return sorted;
}
