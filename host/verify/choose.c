/* From an input's kind and a request's options to the pipeline that verifies it. */
#include "verify.h"

#include "base/name.h"
#include "base/suggest.h"
#include "host/client/problem.h"
#include "host/pipeline/descriptor.h"
#include "host/pipeline/pipeline.h"
#include "host/run/input.h"
#include "host/run/value.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const hats_pipeline *find_loaded(const hats_context *context, const char *path) {
    hats_pipeline *const *loaded = (const void *)context->loaded.data;
    for (size_t i = 0; i < context->loaded.size / sizeof *loaded; i++) {
        if (strcmp(loaded[i]->path, path) == 0) {
            return loaded[i];
        }
    }
    return NULL;
}

/* With the lock held. `path` is the pipeline's file, or else what `base` is called with `added`. */
static const hats_pipeline *load_once(hats_context *context, const char *path,
                                      const hats_pipeline *base, const char *added,
                                      hats_error *error) {
    const hats_pipeline *known = find_loaded(context, path);
    if (known != NULL) {
        return known;
    }
    hats_problem problem;
    hats_pipeline *pipeline = NULL;
    if (base != NULL) {
        pipeline = hats_pipeline_extend(base, added, path, error);
    } else if ((pipeline = hats_pipeline_load(path, &problem)) == NULL) {
        hats_error_of_problem(error, &problem);
    }
    if (pipeline == NULL) {
        return NULL;
    }
    hats_buffer_append(&context->loaded, &pipeline, sizeof pipeline);
    if (context->loaded.failed) {
        hats_pipeline_free(pipeline);
        (void)hats_out_of_memory(error);
        return NULL;
    }
    return pipeline;
}

/* A stage that judges log entries suits any reader that gives them, ours or not. */
static bool suits_reader(const hats_declaration *stage, const hats_slot *reader) {
    if (reader->info.is_shipped) {
        return hats_is_listed(stage->readers, hats_slot_id(reader));
    }
    hats_plugin_info *ours = hats_is_listed(reader->info.plugin->provides, HATS_ENTRIES_FIELD)
                                 ? hats_plugin_inspect(stage->id, NULL)
                                 : NULL;
    const bool suits = ours != NULL && hats_declares_field(ours->plugin, HATS_ENTRIES_FIELD);
    hats_plugin_info_free(ours);
    return suits;
}

static bool is_asked_for(const hats_declaration *stage, const hats_pipeline *pipeline,
                         const hats_request *request) {
    bool is_asked = false;
    for (const hats_parameter *option = stage->options; option != NULL && option->name != NULL;
         option++) {
        is_asked |= (option->flags & HATS_PARAMETER_ADDS_STAGE) != 0 &&
                    hats_times_given(request, option->name) > 0;
    }
    return is_asked && suits_reader(stage, &pipeline->slots[0]) &&
           hats_pipeline_find(pipeline, HATS_ROLE_EXTENSION, stage->id) == NULL;
}

/* With the lock held. Stages are added in the catalogue's order, so that the order of the options
 * does not show. With stages A and B, the pipeline is called STEM+A+B.yaml, or A+B.yaml if `stem`
 * is a directory's path. */
static const hats_pipeline *add_asked_for(hats_context *context, const hats_pipeline *pipeline,
                                          hats_bytes stem, const hats_request *request,
                                          hats_error *error) {
    char name[2 * PATH_MAX], path[2 * PATH_MAX + 8];
    snprintf(name, sizeof name, "%.*s", (int)stem.size, (const char *)stem.data);
    hats_declaration stage;
    for (size_t i = 0; pipeline != NULL && hats_declaration_at(NULL, i, &stage); i++) {
        if (is_asked_for(&stage, pipeline, request)) {
            const size_t size = strlen(name);
            snprintf(name + size, sizeof name - size, "%s%s", name[size - 1] != '/' ? "+" : "",
                     stage.id);
            snprintf(path, sizeof path, "%s.yaml", name);
            pipeline = load_once(context, path, pipeline, stage.id, error);
        }
    }
    return pipeline;
}

const hats_pipeline *hats_pipeline_for_kind(hats_context *context, const hats_kind *kind,
                                            const hats_request *request, hats_error *error) {
    const char *name = kind != NULL ? kind->pipeline : HATS_DEFAULT_PIPELINE;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.yaml", hats_directory(HATS_CONF_DIRECTORY), name);
    if (kind != NULL && access(path, F_OK) != 0) {
        (void)hats_fail(error,
                        "this is %s, and this build of hats lacks the pipeline \"%s\" that checks "
                        "it; use a full installation of the hats command",
                        kind->name, name);
        return NULL;
    }
    hats_bytes stem = hats_bytes_of(path);
    (void)hats_name_strip(
        &stem, strcmp(name, HATS_DEFAULT_PIPELINE) == 0 ? HATS_DEFAULT_PIPELINE ".yaml" : ".yaml");
    pthread_mutex_lock(&context->lock);
    const hats_pipeline *pipeline =
        add_asked_for(context, load_once(context, path, NULL, NULL, error), stem, request, error);
    pthread_mutex_unlock(&context->lock);
    return pipeline;
}

static const hats_pipeline *pipeline_for_added_kind(hats_context *context,
                                                    const hats_kind_rule *rule,
                                                    const hats_request *request,
                                                    hats_error *error) {
    const char *path = rule->kind.pipeline;
    hats_bytes stem = hats_bytes_of(path);
    (void)hats_name_strip(&stem, ".yaml");
    pthread_mutex_lock(&context->lock);
    const hats_pipeline *pipeline = find_loaded(context, path);
    if (pipeline == NULL && hats_added_kind_check_source(rule, error)) {
        pipeline = load_once(context, path, NULL, NULL, error);
    }
    pipeline = pipeline != NULL && hats_added_kind_check_pipeline(rule, pipeline, error)
                   ? add_asked_for(context, pipeline, stem, request, error)
                   : NULL;
    pthread_mutex_unlock(&context->lock);
    return pipeline;
}

static bool load_added(hats_context *context, hats_error *error) {
    pthread_mutex_lock(&context->lock);
    const bool is_loaded = hats_added_kinds_load(&context->added, error);
    pthread_mutex_unlock(&context->lock);
    return is_loaded;
}

static const hats_kind_rule *added_rule(const hats_context *context, size_t index) {
    const hats_kind_rule *rules = (const void *)context->added.kinds.list.data;
    return index < context->added.kinds.list.size / sizeof *rules ? &rules[index] : NULL;
}

const hats_kind *hats_context_added_kind(hats_context *context, size_t index,
                                         const hats_pipeline **pipeline) {
    static const hats_request bare = {.size = sizeof bare};
    hats_error ignored;
    const hats_kind_rule *rule = load_added(context, &ignored) ? added_rule(context, index) : NULL;
    *pipeline = rule != NULL ? pipeline_for_added_kind(context, rule, &bare, &ignored) : NULL;
    return rule != NULL ? &rule->kind : NULL;
}

static bool fail_unknown_option(const char *name, hats_error *error) {
    hats_suggestion suggestion = {.typed = name + strspn(name, "-")};
    hats_declaration stage;
    for (size_t i = 0; hats_declaration_at(NULL, i, &stage); i++) {
        for (const hats_parameter *option = stage.options; option != NULL && option->name != NULL;
             option++) {
            hats_suggestion_offer(&suggestion, option->name);
        }
    }
    if (suggestion.nearest != NULL) {
        return hats_fail(error, "there is no option \"%s\"; did you mean \"%s\"?", name,
                         suggestion.nearest);
    }
    return hats_fail(
        error,
        "there is no option \"%s\"; the time, the pipeline and the like are members of the request",
        name);
}

/* A run would refuse it too, but as a slip of spelling, and by a pipeline that nobody named. */
static bool check_options_apply(const hats_request *request, const hats_pipeline *pipeline,
                                const hats_kind *kind, const char *input, hats_error *error) {
    for (size_t i = 0; i < request->argument_count; i++) {
        const char *name = request->arguments[i].name;
        if (hats_find_option(NULL, name, 0) == NULL &&
            hats_find_option(pipeline, name, 0) == NULL) {
            return fail_unknown_option(name, error);
        }
        if (hats_find_option(pipeline, name, 0) == NULL) {
            return hats_fail(error,
                             "%s: this is %s, for which no stage takes --%s, so it would check "
                             "nothing; verify it without that option",
                             input, kind != NULL ? kind->name : "of no known kind", name);
        }
    }
    return true;
}

/* An empty file or a saved web page fits no kind, and the option is then not what is wrong. False
 * if the default reader has no objection. */
static bool blame_unreadable(hats_context *context, const hats_input *input, hats_request bare,
                             hats_error *error) {
    bare.argument_count = 0;
    bare.progress = NULL;
    const hats_pipeline *pipeline = hats_pipeline_for_kind(context, NULL, &bare, error);
    hats_result *result = pipeline != NULL ? hats_run(pipeline, input, &bare) : NULL;
    const bool is_unreadable = result != NULL && hats_result_problem(result) != NULL;
    if (is_unreadable) {
        hats_error_of_problem(error, hats_result_problem(result));
    }
    hats_result_free(result);
    return is_unreadable;
}

static void advise_on_added(const hats_kind *example, hats_error *error) {
    const hats_error cause = *error;
    hats_error_set(error, cause.is_fault, 0, 0,
                   "%s. Nor does it fit a kind that was added here; if it is one whose start is "
                   "damaged, name its pipeline, as in --pipeline %s for %s",
                   cause.message, example->pipeline, example->name);
}

static const hats_pipeline *choose(hats_context *context, const hats_input *input,
                                   const hats_request *request, hats_error *error) {
    const hats_kind *kind = input->kind;
    if (request->pipeline != NULL) {
        return request->pipeline;
    }
    if (kind == NULL &&
        !hats_kinds_recognise(&context->kinds, input->fd, input->name, UINT64_MAX, &kind, error)) {
        return NULL;
    }
    const hats_kind_rule *added = NULL;
    bool fits_none = false;
    if (kind == NULL && !input->info.is_directory &&
        !(load_added(context, error) &&
          hats_added_kinds_recognise(&context->added, input->fd, input->name, &added, &fits_none,
                                     error))) {
        return NULL;
    }
    kind = added != NULL ? &added->kind : kind;
    const hats_pipeline *pipeline = added != NULL
                                        ? pipeline_for_added_kind(context, added, request, error)
                                        : hats_pipeline_for_kind(context, kind, request, error);
    if (fits_none && blame_unreadable(context, input, *request, error)) {
        advise_on_added(&added_rule(context, 0)->kind, error);
        return NULL;
    }
    if (pipeline == NULL || check_options_apply(request, pipeline, kind, input->name, error)) {
        return pipeline;
    }
    if (kind == NULL) {
        blame_unreadable(context, input, *request, error);
    }
    return NULL;
}

const hats_pipeline *hats_context_choose(hats_context *context, const hats_input *input,
                                         const hats_request *request, hats_problem *problem) {
    hats_request whole;
    hats_error error;
    const hats_pipeline *pipeline =
        hats_request_take(request, &whole, &error) ? choose(context, input, &whole, &error) : NULL;
    if (pipeline == NULL) {
        hats_problem_from(problem, &error);
    }
    return pipeline;
}
